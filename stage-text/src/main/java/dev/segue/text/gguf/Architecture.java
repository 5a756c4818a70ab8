package dev.segue.text.gguf;

import dev.segue.models.ModelException;
import dev.segue.models.Safetensors;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** A llama-family text model as its config.json describes it, alone or inside an Idefics3 checkpoint. */
final class Architecture {
    private static final Set<String> WITH_VISION = Set.of("idefics3", "smolvlm");
    private static final String SUPPORTED = "llama, and idefics3 or smolvlm around it; give any other as a GGUF file";

    private final Object source;
    private final JsonNode config;
    private final JsonNode rope;
    private final String prefix;
    private final int width;
    private final int heads;
    private final int keyValueHeads;
    private final int headSize;

    /** Refuses, by name, whatever would load and then compute something else than the checkpoint does. */
    Architecture(Object source, JsonNode whole) {
        this.source = source;
        boolean nested = WITH_VISION.contains(whole.path("model_type").asString(""));
        config = nested ? whole.path("text_config") : whole;
        prefix = nested ? "model.text_model." : "model.";
        rope = config.hasNonNull("rope_parameters") ? config.path("rope_parameters") : config.path("rope_scaling");
        require("", config.path("model_type").asString(nested ? "llama" : "unknown"), "llama");
        require("llama with hidden_act ", config.path("hidden_act").asString("silu"), "silu");
        require("llama with rope scaling ", ropeType(), "default", "linear", "llama3");
        require(
                "llama quantized by ",
                whole.at("/quantization_config/quant_method").asString(""),
                "");
        // Defaults are those of transformers, which leaves them out of a nested config.
        width = size("hidden_size", 4096);
        heads = size("num_attention_heads", 32);
        keyValueHeads = size("num_key_value_heads", heads);
        headSize = size("head_dim", width / heads);
        if (heads % keyValueHeads != 0 || headSize % 2 != 0) {
            throw ModelException.invalid(source + " has attention heads that do not divide as llama's do.");
        }
    }

    int vocabularySize() {
        return size("vocab_size", 32_000);
    }

    void describe(GgufWriter header) {
        header.putString("general.architecture", "llama");
        header.putInt("general.file_type", 7); // Mostly Q8_0.
        header.putInt("general.quantization_version", 2);
        header.putInt("llama.block_count", layers());
        header.putInt("llama.context_length", size("max_position_embeddings", 2048));
        header.putInt("llama.embedding_length", width);
        header.putInt("llama.feed_forward_length", innerWidth());
        header.putInt("llama.attention.head_count", heads);
        header.putInt("llama.attention.head_count_kv", keyValueHeads);
        header.putInt("llama.attention.key_length", headSize);
        header.putInt("llama.attention.value_length", headSize);
        header.putFloat("llama.attention.layer_norm_rms_epsilon", (float)
                config.path("rms_norm_eps").asDouble(1e-6));
        header.putInt("llama.rope.dimension_count", headSize);
        header.putFloat("llama.rope.freq_base", (float) ropeBase());
        if (ropeType().equals("linear")) {
            header.putString("llama.rope.scaling.type", "linear");
            header.putFloat(
                    "llama.rope.scaling.factor", (float) rope.path("factor").asDouble(1));
        }
    }

    List<Weight> weights(Safetensors tensors) {
        List<Weight> weights = new ArrayList<>();
        weights.add(Weight.matrix(
                "token_embd.weight", tensors.tensor(prefix + "embed_tokens.weight"), vocabularySize(), width));
        if (ropeType().equals("llama3")) {
            weights.add(Weight.vector("rope_freqs.weight", llama3Divisors()));
        }
        for (int index = 0; index < layers(); index++) {
            Layer layer = new Layer(tensors, prefix + "layers." + index + ".", "blk." + index + ".", weights);
            layer.norm("attn_norm", "input_layernorm", width);
            layer.linear("attn_q", "self_attn.q_proj", heads * headSize, width, headSize);
            layer.linear("attn_k", "self_attn.k_proj", keyValueHeads * headSize, width, headSize);
            layer.linear("attn_v", "self_attn.v_proj", keyValueHeads * headSize, width, 0);
            layer.linear("attn_output", "self_attn.o_proj", width, heads * headSize, 0);
            layer.norm("ffn_norm", "post_attention_layernorm", width);
            layer.linear("ffn_gate", "mlp.gate_proj", innerWidth(), width, 0);
            layer.linear("ffn_up", "mlp.up_proj", innerWidth(), width, 0);
            layer.linear("ffn_down", "mlp.down_proj", width, innerWidth(), 0);
        }
        weights.add(Weight.vector("output_norm.weight", tensors.tensor(prefix + "norm.weight"), width));
        // Without an output matrix, llama.cpp uses the embeddings.
        if (tensors.has("lm_head.weight") || !config.path("tie_word_embeddings").asBoolean(true)) {
            weights.add(Weight.matrix("output.weight", tensors.tensor("lm_head.weight"), vocabularySize(), width));
        }
        return weights;
    }

    /** Llama 3 slows its long rotary waves by a factor, keeps its short ones, and blends between the two. */
    private float[] llama3Divisors() {
        double factor = rope.path("factor").asDouble(8);
        double low = rope.path("low_freq_factor").asDouble(1);
        double high = rope.path("high_freq_factor").asDouble(4);
        double trainedTokens = rope.path("original_max_position_embeddings").asDouble(8192);
        float[] divisors = new float[headSize / 2];
        for (int pair = 0; pair < divisors.length; pair++) {
            double turns = trainedTokens / (2 * Math.PI * Math.pow(ropeBase(), 2.0 * pair / headSize));
            double kept = Math.clamp((turns - low) / (high - low), 0, 1);
            divisors[pair] = (float) (1 / (kept + (1 - kept) / factor));
        }
        return divisors;
    }

    private String ropeType() {
        return rope.path("rope_type").asString(rope.path("type").asString("default"));
    }

    private double ropeBase() {
        return rope.path("rope_theta").asDouble(config.path("rope_theta").asDouble(10_000));
    }

    private int layers() {
        return size("num_hidden_layers", 32);
    }

    private int innerWidth() {
        return size("intermediate_size", 11_008);
    }

    private int size(String key, int otherwise) {
        int size = config.hasNonNull(key) ? config.path(key).asInt(0) : otherwise;
        if (size <= 0) {
            throw ModelException.invalid("The config of " + source + " must have a positive " + key + ".");
        }
        return size;
    }

    private void require(String label, String found, String... supported) {
        if (!List.of(supported).contains(found)) {
            throw ModelException.unsupportedArchitecture(source, label + found, SUPPORTED);
        }
    }

    private record Layer(Safetensors tensors, String from, String to, List<Weight> weights) {
        void norm(String name, String original, int size) {
            weights.add(Weight.vector(to + name + ".weight", tensors.tensor(from + original + ".weight"), size));
        }

        void linear(String name, String original, int rows, int columns, int rotaryHead) {
            weights.add(Weight.matrix(to + name + ".weight", tensors.tensor(from + original + ".weight"), rows, columns)
                    .withNeighboursPaired(rotaryHead));
            if (tensors.has(from + original + ".bias")) {
                weights.add(Weight.vector(to + name + ".bias", tensors.tensor(from + original + ".bias"), rows)
                        .withNeighboursPaired(rotaryHead));
            }
        }
    }
}
