package dev.segue.text.format;

import dev.segue.operations.memory.RecentCache;
import dev.segue.v1.ReplyFormat;

/** Remembers compiled formats, since a conversation sends the same one with every turn. Safe for any thread. */
public final class ReplyShapes {
    /** Room for the largest format with the largest grammar, twice over. */
    private static final long MAX_BYTES = 4 << 20;

    /** What an entry takes however small its format is. */
    private static final int ENTRY_BYTES = 4 << 10;

    private record Key(String scope, ReplyFormat format, CallStyle style) {}

    private final RecentCache<Key, ReplyShape> recent = new RecentCache<>(
            MAX_BYTES,
            (key, shape) -> ENTRY_BYTES
                    + key.format().getSerializedSize()
                    + shape.grammar().orElse("").length());

    /** As {@link ReplyShape#of}. */
    public ReplyShape of(String scope, ReplyFormat format, CallStyle style) {
        Key key = new Key(scope, format, style);
        return recent.get(key).orElseGet(() -> {
            ReplyShape shape = ReplyShape.of(format, style);
            recent.put(key, shape);
            return shape;
        });
    }
}
