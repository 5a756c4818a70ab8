package dev.segue.deployment.config;

import static dev.segue.deployment.ByteSizes.GIB;
import static dev.segue.deployment.ByteSizes.MIB;

import dev.segue.deployment.Limits;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.DeviceName;
import dev.segue.deployment.backend.LibllamaBackend;
import dev.segue.deployment.backend.LlamaBackend;
import dev.segue.deployment.backend.LlamaLibrary;
import dev.segue.deployment.backend.ModelSpec;
import dev.segue.deployment.backend.MtmdBackend;
import java.util.Optional;
import java.util.Set;

/** Reads the settings of the backends on current llama.cpp, whose defaults follow the device. */
final class LibllamaReader {
    /** A step on a GPU cannot be stopped. With an 8B model this many take about 50 ms, and more would be no quicker. */
    private static final int GPU_BATCHED_TOKENS = 512;

    /** About 512 by 512 pixels for Qwen3-VL, and exactly what Gemma 3 makes of any picture. */
    private static final int CPU_IMAGE_TOKENS = 256;

    /** A megapixel for Qwen3-VL, which is what its makers advise for reading and pointing. */
    private static final int GPU_IMAGE_TOKENS = 1024;

    /** The planner lowers it to what the device has room for. */
    private static final int GPU_SLOTS = 128;

    private static final int GPU_QUEUE_LENGTH = 256;

    /** Ten minutes of sound are some 15,000 tokens, and are held whole as samples. */
    private static final int MAX_AUDIO_S = 600;

    private LibllamaReader() {}

    /** {@code vision} is the pipeline's libmtmd stage, if it has one. */
    static LibllamaBackend thinker(Section settings, Optional<MtmdBackend> vision) {
        LlamaLibrary library = library(settings);
        boolean onGpu = !library.device().equals(DeviceName.CPU);
        if (onGpu && settings.find("cache_bytes").isPresent()) {
            throw settings.require("cache_bytes")
                    .error("cache_bytes applies only on a CPU. A GPU keeps prefixes in context_tokens.");
        }
        settings.number("max_num_seqs", 1, LibllamaBackend.MAX_SLOTS, 1);
        int contextTokens =
                settings.number("context_tokens", 16, BackendReader.MAX_TOKENS, BackendReader.DEFAULT_CONTEXT_TOKENS);
        int step = onGpu ? GPU_BATCHED_TOKENS : BackendReader.DEFAULT_BATCHED_TOKENS;
        return new LibllamaBackend(
                BackendReader.model(settings.require("model"), settings),
                library,
                contextTokens,
                settings.number("max_num_batched_tokens", 1, 1 << 16, Math.min(step, contextTokens)),
                vision.map(MtmdBackend::imageMaxTokens).orElse(0),
                settings.bytes("cache_bytes", 0, 0),
                settings.text("system_prompt", ""));
    }

    static MtmdBackend vision(Section settings) {
        LlamaLibrary library = library(settings);
        boolean onGpu = !library.device().equals(DeviceName.CPU);
        ModelSpec model = BackendReader.model(settings.require("model"), settings);
        return new MtmdBackend(
                model,
                settings.find("mmproj").map(file -> mmproj(file, model)).orElse(null),
                library,
                settings.number("image_max_tokens", 16, 4096, onGpu ? GPU_IMAGE_TOKENS : CPU_IMAGE_TOKENS),
                BackendReader.maxPixels(settings),
                settings.bytes("cache_bytes", 0, onGpu ? 512 * MIB : 64 * MIB));
    }

    /** The default limits of any backend. One token of a picture takes up to 80 KiB on its way to the thinker. */
    static Limits limits(Backend backend) {
        Limits usual = Limits.defaults(backend.role());
        boolean onGpu = backend.gpu().isPresent();
        return switch (backend) {
            case LibllamaBackend _ when onGpu -> usual.withSlots(GPU_SLOTS).withRoom(GPU_QUEUE_LENGTH, GIB);
            case LibllamaBackend _ -> usual.withRoom(usual.queueLength(), 128 * MIB);
            case MtmdBackend _
            when onGpu ->
                usual.withSlots(4).withRoom(GPU_QUEUE_LENGTH, 256 * MIB).withMaxInputAudioS(MAX_AUDIO_S);
            case MtmdBackend _ -> usual.withMaxInputAudioS(MAX_AUDIO_S);
            default -> usual;
        };
    }

    /** The keys that are worked out from the model and the device, unless they are stated. */
    static Set<String> sizedKeys(Backend backend) {
        return switch (backend) {
            case LibllamaBackend llama when llama.gpu().isPresent() -> Set.of("context_tokens", "max_num_seqs");
            case LibllamaBackend _, LlamaBackend _ -> Set.of("cache_bytes");
            default -> Set.of();
        };
    }

    private static LlamaLibrary library(Section settings) {
        return new LlamaLibrary(
                BackendReader.device(settings),
                settings.find("library").map(Value::path).orElse(null));
    }

    private static String mmproj(Value file, ModelSpec model) {
        boolean inRepository =
                !model.source().startsWith("/") && !file.word().contains("/") && !file.existsBesideFile();
        return inRepository ? file.word() : file.path().toString();
    }
}
