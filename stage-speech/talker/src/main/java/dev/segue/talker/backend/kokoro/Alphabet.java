package dev.segue.talker.backend.kokoro;

import com.google.common.base.CharMatcher;
import dev.segue.models.ModelException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import tools.jackson.databind.JsonNode;

/** The sounds that the model knows, and the id of each. */
record Alphabet(Map<Character, Long> ids) {
    /** Stands before the first sound and after the last. */
    private static final char EDGE = '$';

    static Alphabet of(JsonNode tokenizer) {
        Map<Character, Long> ids = new HashMap<>();
        tokenizer.path("model").path("vocab").forEachEntry((sound, id) -> ids.put(sound.charAt(0), id.asLong()));
        if (!ids.containsKey(EDGE)) {
            throw ModelException.invalid("tokenizer.json is not Kokoro's: its vocabulary has no " + EDGE + ".");
        }
        return new Alphabet(Map.copyOf(ids));
    }

    String known(String sounds) {
        return CharMatcher.forPredicate(sound -> sound != EDGE && ids.containsKey(sound))
                .retainFrom(sounds);
    }

    /** For sounds that are all {@link #known}. */
    long[] idsOf(String sounds) {
        return (EDGE + sounds + EDGE)
                .chars()
                .mapToLong(sound -> Objects.requireNonNull(ids.get((char) sound)))
                .toArray();
    }
}
