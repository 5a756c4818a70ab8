package dev.segue.text.reply;

import dev.segue.text.prompt.Reasoning;
import java.util.function.UnaryOperator;

/**
 * Takes a model's reasoning out of its streamed text, with the white space that follows it. Reasoning opens a reply, or
 * a line of a relayed one; elsewhere its mark is just words. The result does not depend on how the text is cut.
 */
public final class ReasoningFilter {
    private enum Place {
        START,
        REASONING,
        AFTER_REASONING,
        LINE_START,
        ANSWER
    }

    private final Reasoning marks;
    private final boolean onAnyLine;

    /** Takes what belongs to the template off the white space that opens an answer. */
    private final UnaryOperator<String> trim;

    private final StringBuilder space = new StringBuilder();

    /** What may turn out to be a mark. */
    private final StringBuilder held = new StringBuilder();

    private Place place;

    private ReasoningFilter(Reasoning marks, boolean inReasoning, boolean onAnyLine, UnaryOperator<String> trim) {
        this.marks = marks;
        this.onAnyLine = onAnyLine;
        this.trim = trim;
        this.place = inReasoning ? Place.REASONING : Place.START;
    }

    /**
     * For tokens that are sampled in this process.
     *
     * @param isChat whether one space at the very start belongs to the template
     * @param inReasoning whether the prompt has opened the reasoning already
     */
    static ReasoningFilter forTokens(Reasoning marks, boolean isChat, boolean inReasoning) {
        return new ReasoningFilter(
                marks, inReasoning, false, space -> isChat && space.startsWith(" ") ? space.substring(1) : space);
    }

    /** For another engine's chat reply, which loses all the white space that it begins with. */
    public static ReasoningFilter forRelayedChat() {
        return new ReasoningFilter(Reasoning.THINK_TAGS, false, true, _ -> "");
    }

    /** For what another engine writes after a templated prompt, which may itself have opened the reasoning. */
    public static ReasoningFilter forRelayedCompletion(String prompt) {
        Reasoning marks = Reasoning.THINK_TAGS;
        return new ReasoningFilter(
                marks, prompt.stripTrailing().endsWith(marks.open()), true, UnaryOperator.identity());
    }

    /** Returns what has now turned out to be the answer's. */
    public String accept(String text) {
        StringBuilder answer = new StringBuilder();
        for (int at = 0; at < text.length(); at++) {
            read(text.charAt(at), answer);
        }
        return answer.toString();
    }

    /** Releases what is held, unless it is reasoning. */
    public String finish() {
        String text = place == Place.REASONING ? "" : trim.apply(space.toString()) + held;
        moveTo(Place.ANSWER);
        return text;
    }

    /** Whether a control token that is spelled so is part of one of the marks, and must be read as text. */
    boolean awaits(String spelling) {
        return place == Place.START
                ? marks.open().contains(spelling)
                : place == Place.REASONING && marks.close().contains(spelling);
    }

    private void read(char next, StringBuilder answer) {
        boolean blank = held.isEmpty() && Character.isWhitespace(next);
        switch (place) {
            case START -> {
                if (blank) {
                    space.append(next);
                } else {
                    lookForOpening(next, answer);
                }
            }
            case REASONING -> lookForClosing(next);
            case AFTER_REASONING -> {
                if (!blank) {
                    moveTo(onAnyLine ? Place.LINE_START : Place.ANSWER);
                    read(next, answer);
                }
            }
            case LINE_START -> {
                if (blank) {
                    answer.append(next);
                } else {
                    lookForOpening(next, answer);
                }
            }
            case ANSWER -> {
                answer.append(next);
                if (onAnyLine && next == '\n') {
                    moveTo(Place.LINE_START);
                }
            }
        }
    }

    private void lookForOpening(char next, StringBuilder answer) {
        if (marks.open().charAt(held.length()) != next) {
            answer.append(finish());
            read(next, answer);
        } else if (held.append(next).length() == marks.open().length()) {
            moveTo(Place.REASONING);
        }
    }

    private void lookForClosing(char next) {
        if (held.append(next).length() > marks.close().length()) {
            held.deleteCharAt(0);
        }
        if (marks.close().contentEquals(held)) {
            moveTo(Place.AFTER_REASONING);
        }
    }

    private void moveTo(Place next) {
        place = next;
        space.setLength(0);
        held.setLength(0);
    }
}
