package dev.segue.models;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Where a model comes from, and what its files must be.
 *
 * @param pins from a file's name to the SHA-256 that it must have
 */
public record ModelSource(Location location, Map<String, String> pins) {
    /** No segment starts with a dot, so none can lead out of the store. */
    private static final String SEGMENT = "[\\p{L}\\p{N}_][\\p{L}\\p{N}_.+=-]*";

    private static final Pattern HUB_NAME = Pattern.compile("%1$s(/%1$s)*(@%1$s(/%1$s)*)?".formatted(SEGMENT));

    public sealed interface Location {}

    /** A folder or a file on this machine. */
    public record Local(Path path) implements Location {}

    /**
     * A repository on the hub.
     *
     * @param revision a branch, a tag or a commit
     * @param file one file's path in the repository, or empty for the checkpoint at its top
     */
    public record Remote(String repository, String revision, String file) implements Location {}

    public ModelSource {
        pins = Map.copyOf(pins);
    }

    public static ModelSource parse(String text) {
        return parse(text, Map.of());
    }

    /** Reads {@code owner/name[/path/to/file][@revision]}, or a path that is absolute or starts with a dot. */
    public static ModelSource parse(String text, Map<String, String> pins) {
        if (text.indexOf('\0') < 0 && (text.startsWith(".") || Path.of(text).isAbsolute())) {
            return new ModelSource(new Local(Path.of(text).toAbsolutePath().normalize()), pins);
        }
        if (!HUB_NAME.matcher(text).matches()) {
            throw ModelException.invalid(
                    "'%s' is not a model. Give a hub name (owner/name or owner/name@revision), or the path of a folder or file."
                            .formatted(text));
        }
        String[] nameAndRevision = text.split("@", 2);
        List<String> segments = List.of(nameAndRevision[0].split("/", 3));
        return new ModelSource(
                new Remote(
                        String.join("/", segments.subList(0, Math.min(2, segments.size()))),
                        nameAndRevision.length == 2 ? nameAndRevision[1] : "main",
                        segments.size() == 3 ? segments.getLast() : ""),
                pins);
    }

    /** This file with its own pin, if {@code unclaimed} has one, which is then taken out of that. */
    public ModelSource claimPin(Map<String, String> unclaimed) {
        String pin = unclaimed.remove(shortName());
        return new ModelSource(location, pin == null ? Map.of() : Map.of(shortName(), pin));
    }

    /** The last part of the name, for progress bars and folder names. */
    public String shortName() {
        String whole = switch (location) {
            case Local local -> local.path().toString().replace('\\', '/');
            case Remote remote -> remote.file().isEmpty() ? remote.repository() : remote.file();
        };
        return whole.substring(whole.lastIndexOf('/') + 1);
    }

    /** As a user would write it. */
    @Override
    public String toString() {
        return switch (location) {
            case Local local -> local.path().toString();
            case Remote(String repository, String revision, String file) ->
                repository + (file.isEmpty() ? "" : "/" + file) + (revision.equals("main") ? "" : "@" + revision);
        };
    }
}
