package dev.segue.deployment.model;

import static dev.segue.deployment.ByteSizes.MIB;

import dev.segue.models.ModelException;

/**
 * The dimensions of a language model that decide its memory.
 *
 * @param weightBytes as llama.cpp loads them
 * @param lookupBytes those of them that are only looked up by token, and so stay on the host
 * @param tiedBytes those that a GPU needs a copy of even so, because they also make the logits
 * @param kvBytesPerToken keys and values of every layer that attends, in float16
 * @param stateBytes one sequence's recurrent state; 0 for a plain transformer
 * @param masks one for each kind of attention, so two if some layers see only a sliding window
 * @param inputWidth that of a picture's rows, which is greater if they feed several layers
 */
public record DecoderShape(
        long weightBytes,
        long lookupBytes,
        long tiedBytes,
        long kvBytesPerToken,
        long stateBytes,
        int masks,
        long width,
        long inputWidth,
        long feedForward,
        long heads,
        long vocabulary) {
    /** Q8_0 stores 32 weights in 34 bytes. */
    private static final double Q8_BYTES = 34.0 / 32;

    /** Of the Q8_0 file that a checkpoint is prepared into. */
    static DecoderShape of(ModelConfig whole) {
        ModelConfig text = whole.section("text_config");
        if (!text.has("hidden_size") && !text.modelType().equals("llama")) {
            throw ModelException.unsupportedArchitecture(
                    whole.source(), whole.modelType(), "Llama-family checkpoints and GGUF files");
        }
        long width = text.size("hidden_size", 4096);
        long layers = text.size("num_hidden_layers", 32);
        long heads = text.size("num_attention_heads", 32);
        long feedForward = text.size("intermediate_size", 11_008);
        long vocabulary = text.size("vocab_size", 32_000);
        long headWidth = text.size("head_dim", width / heads);
        long kvWidth = headWidth * text.size("num_key_value_heads", heads);

        double perLayer = width * (2.0 * heads * headWidth + 2.0 * kvWidth + 3.0 * feedForward);
        long embeddings = (long) (vocabulary * width * Q8_BYTES);
        boolean tied = whole.flag("tie_word_embeddings", false);
        long weightBytes = (long) (layers * perLayer * Q8_BYTES) + (tied ? 1 : 2) * embeddings;
        long kvBytes = 2 * layers * kvWidth * Short.BYTES;
        return new DecoderShape(
                weightBytes,
                embeddings,
                tied ? embeddings : 0,
                kvBytes,
                0,
                1,
                width,
                width,
                feedForward,
                heads,
                vocabulary);
    }

    /** By default: a long system prompt and a few conversations, each with any snapshot of its state. */
    public long usualCacheBytes(long contextTokens) {
        return Math.max(128 * MIB, Math.min(contextTokens, 3072) * kvBytesPerToken + 8 * stateBytes);
    }

    /** b4916's compute buffer for one step: attention scores over the whole context, activations and logits. */
    public long stepBytes(long stepTokens, long contextTokens) {
        return stepTokens * Float.BYTES * ((heads + 1) * contextTokens + 4 * width + 3 * feedForward + vocabulary);
    }
}
