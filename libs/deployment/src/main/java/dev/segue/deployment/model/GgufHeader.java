package dev.segue.deployment.model;

import dev.segue.models.Checkpoint;
import dev.segue.models.GgufSet;
import dev.segue.models.ModelException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What a GGUF file says of itself.
 *
 * @param numbers its whole numbers by key. An array gives its largest, and the vocabulary its length
 * @param tensorBytes the size of each tensor by name, padding included
 * @param bytes of the file, and of any later shards
 */
public record GgufHeader(
        String name, String architecture, Map<String, Long> numbers, Map<String, Long> tensorBytes, long bytes) {
    static final String TOKENS = "tokenizer.ggml.tokens";

    /** The first shard has the metadata, and each its own tensors. */
    static GgufHeader of(GgufSet model) {
        Checkpoint files = model.checkpoint();
        List<GgufHeader> shards = model.shards().stream()
                .map(name -> GgufReader.read(files, name))
                .toList();
        Map<String, Long> tensors = new HashMap<>();
        shards.forEach(shard -> tensors.putAll(shard.tensorBytes));
        GgufHeader first = shards.getFirst();
        return new GgufHeader(
                first.name,
                first.architecture,
                first.numbers,
                tensors,
                shards.stream().mapToLong(GgufHeader::bytes).sum());
    }

    /** Models whose layers differ are sized as if each were the largest of its kind. */
    DecoderShape shape() {
        long width = number("embedding_length", 0);
        long layers = number("block_count", 0);
        if (width == 0 || layers == 0) {
            throw invalid(name, "it does not hold a language model");
        }
        long heads = number("attention.head_count", 0);
        long headWidth = heads == 0 ? 0 : width / heads;
        long kvWidth = number("attention.head_count_kv", heads)
                * (number("attention.key_length", headWidth) + number("attention.value_length", headWidth));
        long recurrentLayers = layersWith("ssm_conv1d.weight");
        long attentionLayers = recurrentLayers == 0 ? layers : layersWith("attn_output.weight");
        return new DecoderShape(
                bytes,
                lookupBytes(),
                tensorBytes.containsKey("output.weight") ? 0 : tensorBytes.getOrDefault("token_embd.weight", 0L),
                attentionLayers * kvWidth * Short.BYTES,
                recurrentLayers * stateFloats() * Float.BYTES,
                number("attention.sliding_window", 0) > 0 ? 2 : 1,
                width,
                width * (1 + number("n_deepstack_layers", 0)),
                number("feed_forward_length", 4 * width),
                heads,
                number("vocab_size", numbers.getOrDefault(TOKENS, 0L)));
    }

    /** A dimension, by its key after the architecture's name. */
    public long number(String key, long fallback) {
        long number = numbers.getOrDefault(architecture + "." + key, fallback);
        if (number < 0 || number > 1 << 20) {
            throw invalid(name, "its " + key + " is " + number);
        }
        return number;
    }

    static ModelException invalid(String name, String why) {
        return ModelException.invalid(name + " is not a usable GGUF file: " + why + ".");
    }

    /** One recurrent layer's state, and the columns that its convolution still needs. */
    private long stateFloats() {
        long inner = number("ssm.inner_size", 0);
        long state = number("ssm.state_size", 0);
        long columns = Math.max(0, number("ssm.conv_kernel", 0) - 1);
        return state * inner + columns * (inner + 2 * number("ssm.group_count", 0) * state);
    }

    private long lookupBytes() {
        return tensorBytes.entrySet().stream()
                .filter(tensor -> tensor.getKey().endsWith("token_embd.weight"))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }

    private long layersWith(String tensor) {
        return tensorBytes.keySet().stream()
                .filter(name -> name.startsWith("blk.") && name.endsWith("." + tensor))
                .count();
    }
}
