package dev.segue.talker.backend.kokoro;

import com.google.common.base.Splitter;
import java.util.Map;

/** A table written as {@code spelling sound,spelling sound}, which keeps its order. */
final class SoundTable {
    private SoundTable() {}

    static Map<String, String> of(String pairs) {
        return Splitter.on(',').withKeyValueSeparator(' ').split(pairs);
    }
}
