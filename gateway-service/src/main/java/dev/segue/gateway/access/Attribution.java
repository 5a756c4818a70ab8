package dev.segue.gateway.access;

/** The names under which logs and metrics count a request. Either is empty while it is not known. */
public record Attribution(String key, String pipeline) {
    public static final Attribution NONE = new Attribution("", "");

    public static Attribution of(Team team) {
        return new Attribution(team.name(), "");
    }
}
