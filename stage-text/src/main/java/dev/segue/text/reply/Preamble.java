package dev.segue.text.reply;

import dev.segue.text.prompt.Reasoning;

/** Drops what a model writes before its answer: its reasoning, and the template's space. */
final class Preamble {
    private enum Place {
        START,
        REASONING,
        AFTER_REASONING,
        ANSWER
    }

    private final Reasoning marks;
    private final boolean dropsSpace;
    private Place place;
    private String held = "";

    /**
     * @param dropsSpace whether one space at the very start belongs to the template
     * @param inReasoning whether the prompt has opened the reasoning already
     */
    Preamble(Reasoning marks, boolean dropsSpace, boolean inReasoning) {
        this.marks = marks;
        this.dropsSpace = dropsSpace;
        this.place = inReasoning ? Place.REASONING : Place.START;
    }

    String accept(String text) {
        held += text;
        if (place == Place.START) {
            String start = held.stripLeading();
            if (start.startsWith(marks.open())) {
                place = Place.REASONING;
            } else {
                return marks.open().startsWith(start) ? "" : finish();
            }
        }
        if (place == Place.REASONING) {
            int close = held.indexOf(marks.close());
            int length = marks.close().length();
            held = held.substring(close < 0 ? Math.max(0, held.length() - length) : close + length);
            place = close < 0 ? Place.REASONING : Place.AFTER_REASONING;
        }
        if (place == Place.AFTER_REASONING) {
            held = held.stripLeading();
        }
        return place == Place.REASONING || held.isEmpty() ? "" : finish();
    }

    /** Whether a control token that is spelled so is part of one of the marks, and must be read as text. */
    boolean awaits(String spelling) {
        return place == Place.START
                ? marks.open().contains(spelling)
                : place == Place.REASONING && marks.close().contains(spelling);
    }

    /** Releases what is held, unless it is reasoning. */
    String finish() {
        String text = place == Place.START && dropsSpace && held.startsWith(" ") ? held.substring(1) : held;
        boolean reasoning = place == Place.REASONING;
        held = "";
        place = Place.ANSWER;
        return reasoning ? "" : text;
    }
}
