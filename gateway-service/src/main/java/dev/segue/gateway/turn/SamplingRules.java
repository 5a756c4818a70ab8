package dev.segue.gateway.turn;

import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.segue.proto.SegueException;
import dev.segue.v1.Sampling;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** The ranges and defaults of sampling settings. */
final class SamplingRules {

    private static final float DEFAULT_MIN_P = 0.05f;
    private static final int MAX_STOP_STRINGS = 16;
    private static final int MAX_STOP_CHARS = 256;

    private SamplingRules() {}

    /**
     * The seed is always set, so that a replica which takes a reply over speaks with the same noise. The
     * temperature is left to the thinker, since some servers refuse any.
     *
     * @param defaults the pipeline's, by their fields' names
     */
    static Sampling complete(Sampling asked, Map<String, Double> defaults) {
        Sampling.Builder merged = Sampling.newBuilder();
        defaults.forEach((name, value) -> {
            FieldDescriptor field = Sampling.getDescriptor().findFieldByName(name);
            if (field.getJavaType() == FieldDescriptor.JavaType.FLOAT) {
                merged.setField(field, value.floatValue());
            } else {
                merged.setField(field, value.intValue());
            }
        });
        return complete(merged.mergeFrom(asked).build());
    }

    private static Sampling complete(Sampling asked) {
        within("temperature", asked.getTemperature(), 0, 2);
        within("min_p", asked.getMinP(), 0, 1);
        within("presence_penalty", asked.getPresencePenalty(), -2, 2);
        within("frequency_penalty", asked.getFrequencyPenalty(), -2, 2);
        if (asked.hasTopP()) {
            within("top_p", asked.getTopP(), 0, 1);
        }
        if (asked.hasRepetitionPenalty()) {
            within("repetition_penalty", asked.getRepetitionPenalty(), 0.01f, 2);
        }
        if (asked.getTopK() < 0) {
            throw SegueException.invalid("top_k", "top_k must be at most " + Integer.MAX_VALUE + "; 0 turns it off.");
        }
        if (asked.getStopCount() > MAX_STOP_STRINGS
                || asked.getStopList().stream().anyMatch(stop -> stop.length() > MAX_STOP_CHARS)) {
            throw SegueException.invalid(
                    "stop",
                    "stop takes at most %d strings of up to %d characters."
                            .formatted(MAX_STOP_STRINGS, MAX_STOP_CHARS));
        }
        Sampling.Builder sampling = asked.toBuilder()
                .clearStop()
                .addAllStop(asked.getStopList().stream()
                        .filter(stop -> !stop.isEmpty())
                        .toList());

        if (!asked.hasMinP()) {
            sampling.setMinP(DEFAULT_MIN_P);
        }
        if (!asked.hasSeed()) {
            sampling.setSeed(ThreadLocalRandom.current().nextInt(Integer.MAX_VALUE));
        }
        if (asked.hasTopP() && asked.getTopP() == 0) {
            // The least probable mass that holds any token is the likeliest token alone.
            sampling.clearTopP().setTopK(1);
        }
        return sampling.build();
    }

    /** Written so that NaN fails too. */
    static void within(String name, float value, float min, float max) {
        if (!(value >= min && value <= max)) {
            throw SegueException.invalid(name, "%s must be from %s to %s, but is %s.".formatted(name, min, max, value));
        }
    }
}
