package dev.segue.models.onnx;

import java.util.function.UnaryOperator;

/**
 * The pre-norm block that SigLIP and Whisper share. An encoder applies it whole. A decoder builds its own attention,
 * with a cache, inside {@link #residual}, and then calls {@link #feedForward}.
 *
 * @param precision for every matrix but the second of the feed-forward part
 * @param downPrecision for that matrix. Its input has outliers that plain int8 cannot hold, at least in an encoder.
 */
public record TransformerBlock(
        Layers layers,
        Names names,
        int heads,
        float epsilon,
        Activation activation,
        Precision precision,
        Precision downPrecision) {

    /** What a family of checkpoints calls the parts of a block, after the block's own prefix. */
    public record Names(String attentionNorm, String attention, String feedForwardNorm, String up, String down) {
        public static final Names SIGLIP = new Names("layer_norm1", "self_attn", "layer_norm2", "mlp.fc1", "mlp.fc2");
        public static final Names WHISPER =
                new Names("self_attn_layer_norm", "self_attn", "final_layer_norm", "fc1", "fc2");
    }

    public enum Activation {
        GELU,
        GELU_TANH
    }

    /** Self-attention over all of {@code x}, then the feed-forward part. {@code prefix} ends with a dot. */
    public String apply(String x, String prefix) {
        return apply(x, prefix, "");
    }

    /** The same, with {@code scores} as {@link Layers#attention} takes them. */
    public String apply(String x, String prefix, String scores) {
        String attention = prefix + names.attention();
        String attended = residual(x, prefix + names.attentionNorm(), normed -> {
            String mixed = layers.attention(
                    layers.linear(normed, attention + ".q_proj", precision),
                    layers.linear(normed, attention + ".k_proj", precision),
                    layers.linear(normed, attention + ".v_proj", precision),
                    scores,
                    heads);
            return layers.linear(mixed, attention + ".out_proj", precision);
        });
        return feedForward(attended, prefix);
    }

    public String feedForward(String x, String prefix) {
        return residual(x, prefix + names.feedForwardNorm(), normed -> {
            String wide = layers.linear(normed, prefix + names.up(), precision);
            String active = layers.graph()
                    .microsoft(activation == Activation.GELU ? "Gelu" : "FastGelu", wide)
                    .output();
            return layers.linear(active, prefix + names.down(), downPrecision);
        });
    }

    /** {@code x + part(layerNorm(x))}, where {@code norm} is the layer norm's whole name. */
    public String residual(String x, String norm, UnaryOperator<String> part) {
        return layers.graph().op("Add", x, part.apply(layers.layerNorm(x, norm, epsilon)));
    }
}
