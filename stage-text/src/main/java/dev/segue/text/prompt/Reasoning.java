package dev.segue.text.prompt;

/** The marks between which a model reasons before it answers. */
public record Reasoning(String open, String close) {
    /** What a model is taken to use if its template shows nothing else. */
    public static final Reasoning THINK_TAGS = new Reasoning("<think>", "</think>");
}
