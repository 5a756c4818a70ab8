package dev.segue.text.builtin;

import dev.segue.proto.SegueException;
import dev.segue.v1.Message;
import dev.segue.v1.Sampling;
import dev.segue.v1.ThinkStart;

/**
 * The most that one request may ask.
 *
 * @param sequenceTokens a prompt and its reply together: the pool, or what the model was trained on if that is less
 */
record RequestLimits(int sequenceTokens, int maxNewTokens, long maxTextBytes) {
    private static final int DEFAULT_CAP = 512;
    private static final int MAX_STOP_STRINGS = 16;

    /** Refuses whatever can be refused before the prompt is written. */
    void check(ThinkStart start) {
        long bytes = textBytes(start);
        if (bytes > maxTextBytes) {
            throw SegueException.invalid(
                    "max_text_bytes",
                    "The request has %d bytes of text, and max_text_bytes is %d.".formatted(bytes, maxTextBytes));
        }
        Sampling sampling = start.getSampling();
        long cap = Integer.toUnsignedLong(sampling.getMaxNewTokens());
        if (sampling.hasMaxNewTokens() && (cap < 1 || cap > maxNewTokens)) {
            throw SegueException.invalid(
                    "max_new_tokens",
                    "The request asks for %d tokens, and max_new_tokens allows 1 to %d.".formatted(cap, maxNewTokens));
        }
        if (sampling.getStopCount() > MAX_STOP_STRINGS) {
            throw SegueException.invalid("stop", "A request may have at most " + MAX_STOP_STRINGS + " stop strings.");
        }
    }

    /** The reply's token cap. One that the caller named must fit; the default shrinks until it does. */
    int cap(Sampling sampling, int promptTokens) {
        int room = sequenceTokens - promptTokens;
        int least = sampling.hasMaxNewTokens() ? sampling.getMaxNewTokens() : 1;
        if (least > room) {
            throw SegueException.invalid(
                    "context_tokens",
                    ("The prompt has %d tokens and the reply needs %d, but the thinker's context holds %d."
                                    + " Shorten the prompt, lower the reply's cap, or raise context_tokens.")
                            .formatted(promptTokens, least, sequenceTokens));
        }
        return sampling.hasMaxNewTokens() ? least : Math.min(Math.min(DEFAULT_CAP, maxNewTokens), room);
    }

    /** As {@link #cap}. A reply that runs until the limit gets the default again, on top of what it has written. */
    int stretch(ThinkStart start, int promptTokens) {
        int cap = cap(start.getSampling(), promptTokens);
        return runsOn(start) ? Math.min(start.getResumeTokenIdsCount() + DEFAULT_CAP, most(promptTokens)) : cap;
    }

    /** When to ask for the next stretch; 0 if there is none. It is early, since the last tokens may be held back. */
    int renewAt(ThinkStart start, int promptTokens, int cap) {
        return runsOn(start) && cap < most(promptTokens) ? cap - DEFAULT_CAP / 4 : 0;
    }

    private int most(int promptTokens) {
        return Math.min(maxNewTokens, sequenceTokens - promptTokens);
    }

    private static boolean runsOn(ThinkStart start) {
        return start.getUntilLimit() && !start.getSampling().hasMaxNewTokens();
    }

    private static long textBytes(ThinkStart start) {
        long bytes = start.getPromptBytes().size()
                + (long) start.getFormat().getJsonSchemaBytes().size();
        for (Message message : start.getConversation().getMessagesList()) {
            bytes += message.getPartsList().stream()
                    .mapToLong(part -> part.getTextBytes().size())
                    .sum();
            bytes += message.getToolCallsList().stream()
                    .mapToLong(call -> call.getArgumentsBytes().size())
                    .sum();
        }
        return bytes
                + start.getFormat().getToolsList().stream()
                        .mapToLong(tool -> (long) tool.getDescriptionBytes().size()
                                + tool.getParametersSchemaBytes().size())
                        .sum();
    }
}
