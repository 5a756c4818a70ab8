package dev.segue.transcriber.backend.whisper;

import dev.segue.models.ModelException;
import tools.jackson.databind.JsonNode;

/**
 * The sizes that a checkpoint's config.json gives.
 *
 * @param audioPositions the encoder's full window, in positions of 20 ms
 * @param textPositions the most tokens that the decoder can hold, prompt included
 */
record WhisperConfig(
        int width,
        int melBands,
        int encoderLayers,
        int encoderHeads,
        int decoderLayers,
        int decoderHeads,
        int audioPositions,
        int textPositions,
        int vocabularySize) {
    static final String FILE = "config.json";

    /** English-only checkpoints have one token fewer than this. */
    private static final int SMALLEST_MULTILINGUAL_VOCABULARY = 51_865;

    /** {@code source} names the checkpoint in errors. */
    static WhisperConfig of(JsonNode json, Object source) {
        String type = json.path("model_type").asString("unknown");
        if (!type.equals("whisper")) {
            throw ModelException.unsupportedArchitecture(source, type, "whisper");
        }
        String activation = json.path("activation_function").asString("gelu");
        if (!activation.equals("gelu")) {
            throw ModelException.unsupportedArchitecture(source, "whisper with " + activation, "whisper with gelu");
        }
        return new WhisperConfig(
                size(json, "d_model", source),
                size(json, "num_mel_bins", source),
                size(json, "encoder_layers", source),
                size(json, "encoder_attention_heads", source),
                size(json, "decoder_layers", source),
                size(json, "decoder_attention_heads", source),
                size(json, "max_source_positions", source),
                size(json, "max_target_positions", source),
                size(json, "vocab_size", source));
    }

    boolean multilingual() {
        return vocabularySize >= SMALLEST_MULTILINGUAL_VOCABULARY;
    }

    /** Turbo and the distilled models, whose decoders were cut down, were tuned on transcription alone. */
    boolean translates() {
        return multilingual() && decoderLayers >= encoderLayers;
    }

    int decoderHeadWidth() {
        return width / decoderHeads;
    }

    private static int size(JsonNode json, String key, Object source) {
        int value = json.path(key).asInt(0);
        if (value <= 0) {
            throw ModelException.invalid(
                    "The %s of %s gives no %s. Use the file that transformers saved with the weights."
                            .formatted(FILE, source, key));
        }
        return value;
    }
}
