package dev.segue.text.builtin;

import dev.segue.deployment.ByteSizes;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.yaml.Section;

/** What both engines start from. */
public final class ThinkerDefaults {
    /** The most tokens in one step on a CPU; the thinker takes fewer while a listener is waiting. */
    public static final int BATCHED_TOKENS = 128;

    public static final long BASE_HEAP_BYTES = 96 * ByteSizes.MIB;

    /** The library's code and its vocabulary tables. */
    public static final long LIBRARY_BYTES = 64 * ByteSizes.MIB;

    private ThinkerDefaults() {}

    public static int contextTokens(Section settings) {
        return settings.number("context_tokens", 16, Limits.MAX_TOKENS, 8192);
    }

    public static int batchedTokens(Section settings, int usual) {
        return settings.number("max_num_batched_tokens", 1, 1 << 16, Math.min(usual, contextTokens(settings)));
    }
}
