package dev.segue.deployment.model;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** Writes GGUF files that are all header. */
public final class GgufHeaders {
    private GgufHeaders() {}

    /** That of a model with 32 layers, 960 wide, and up to 5 heads of keys and values. */
    public static byte[] small() {
        return small(0);
    }

    /** The same, where some layers see only the last {@code window} tokens. */
    public static byte[] small(int window) {
        ByteBuffer file = ByteBuffer.allocate(1024).order(ByteOrder.LITTLE_ENDIAN);
        file.put("GGUF".getBytes(StandardCharsets.UTF_8)).putInt(3).putLong(0).putLong(8);
        text(text(file, "general.architecture").putInt(8), "llama");
        text(file, "tokenizer.ggml.tokens").putInt(9).putInt(8).putLong(3);
        text(text(text(file, "a"), "bb"), "ccc");
        text(file, "llama.rope.freq_base").putInt(6).putFloat(1e5f);
        text(file, "llama.embedding_length").putInt(4).putInt(960);
        text(file, "llama.block_count").putInt(10).putLong(32);
        text(file, "llama.attention.sliding_window").putInt(4).putInt(window);
        text(file, "llama.attention.head_count").putInt(4).putInt(15);
        text(file, "llama.attention.head_count_kv")
                .putInt(9)
                .putInt(5)
                .putLong(2)
                .putInt(5)
                .putInt(1);
        return file.array();
    }

    /** That of an encoder, 256 wide, that cuts a picture into 4,096 patches. */
    public static byte[] projector(int heads) {
        ByteBuffer file = ByteBuffer.allocate(1024).order(ByteOrder.LITTLE_ENDIAN);
        file.put("GGUF".getBytes(StandardCharsets.UTF_8)).putInt(3).putLong(0).putLong(7);
        text(text(file, "general.architecture").putInt(8), "clip");
        text(file, "clip.vision.image_size").putInt(4).putInt(896);
        text(file, "clip.vision.patch_size").putInt(4).putInt(14);
        text(file, "clip.vision.projector.scale_factor").putInt(4).putInt(4);
        text(file, "clip.vision.projection_dim").putInt(4).putInt(960);
        text(file, "clip.vision.embedding_length").putInt(4).putInt(256);
        text(file, "clip.vision.attention.head_count").putInt(4).putInt(heads);
        return file.array();
    }

    private static ByteBuffer text(ByteBuffer file, String text) {
        return file.putLong(text.length()).put(text.getBytes(StandardCharsets.UTF_8));
    }
}
