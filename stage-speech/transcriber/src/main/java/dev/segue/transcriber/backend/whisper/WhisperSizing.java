package dev.segue.transcriber.backend.whisper;

import static dev.segue.deployment.ByteSizes.MIB;

import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.model.ModelConfig;
import dev.segue.models.Checkpoint;

/** The transcriber's memory. */
final class WhisperSizing {
    private static final long BASE_HEAP_BYTES = 96 * MIB;

    /** ONNX Runtime and FFmpeg. */
    private static final long LIBRARY_BYTES = 48 * MIB;

    /** ONNX Runtime holds a weight and its packed copy together while it loads. */
    private static final int COPIES_WHILE_LOADING = 2;

    /** One for a window alone, and one for several. */
    private static final int DECODERS = 2;

    /** What the windows that are in progress may hold together, unless one alone needs more. */
    private static final long MAX_CACHES_BYTES = 512 * MIB;

    private WhisperSizing() {}

    static long cacheBytes(long decoderLayers, long positions, long width) {
        return 2 * decoderLayers * positions * width * Float.BYTES;
    }

    /** How many windows may be in progress. */
    static int lanes(long cacheBytes) {
        return Math.clamp(MAX_CACHES_BYTES / cacheBytes, 1, Rota.LANES);
    }

    static Footprint of(Limits limits, Checkpoint checkpoint) {
        ModelConfig config = ModelConfig.of(checkpoint);
        config.requireType("Whisper checkpoints", "whisper");
        long width = config.size("d_model", 384);
        long feedForward = config.size("encoder_ffn_dim", 1536);
        long decoderLayers = config.size("decoder_layers", 4);
        long frames = config.size("max_source_positions", 1500);

        // Matrices are int8, but for the second feed-forward matrix of each encoder block.
        long encoder = config.size("encoder_layers", 4) * width * (4 * width + (1 + Float.BYTES) * feedForward);
        long decoder = decoderLayers * width * (8 * width + 2 * config.size("decoder_ffn_dim", 1536));
        long head = config.size("vocab_size", 51_865) * width;
        long positions = frames + config.size("max_target_positions", 448);
        long attention = config.size("encoder_attention_heads", 6) * frames * frames;
        long cache = cacheBytes(decoderLayers, positions, width);
        // One window is encoded at a time, however many slots there are.
        return Footprint.ofHeap(BASE_HEAP_BYTES + 2 * limits.bytesInFlight())
                .plus("weights", COPIES_WHILE_LOADING * (encoder + DECODERS * (decoder + head)))
                .plus("key-value cache", lanes(cache) * cache)
                .plus("working memory", Float.BYTES * (attention + frames * (8 * width + 2 * feedForward)))
                .plus("runtime", Footprint.JVM_BYTES + LIBRARY_BYTES);
    }
}
