package dev.segue.deployment.sizing;

import static dev.segue.deployment.ByteSizes.GIB;
import static dev.segue.deployment.ByteSizes.MIB;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.Limits;
import dev.segue.deployment.backend.FilterBackend;
import dev.segue.deployment.backend.Idefics3Backend;
import dev.segue.deployment.backend.LibllamaBackend;
import dev.segue.deployment.backend.LlamaBackend;
import dev.segue.deployment.backend.LlamaServerBackend;
import dev.segue.deployment.backend.MtmdBackend;
import dev.segue.deployment.backend.OnnxBackend;
import dev.segue.deployment.backend.OpenAiBackend;
import dev.segue.deployment.backend.PiperBackend;
import dev.segue.deployment.backend.PixelsBackend;
import dev.segue.deployment.backend.WhisperBackend;
import dev.segue.deployment.config.DeployFile;
import dev.segue.deployment.config.StageEntry;
import dev.segue.deployment.ledger.Gpus;
import dev.segue.models.ModelException;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Works out one stage's defaults and footprint from its model and its device. For one thread at a time. */
final class Sizer {
    /** Of a GPU's free memory, what a thinker's defaults leave for a desktop and for the driver. */
    private static final double GPU_MARGIN = 0.08;

    /** cuDNN's kernels on the host, and its workspace with ONNX Runtime's arena on the device. An estimate. */
    private static final long ONNX_CUDA_BYTES = GIB;

    private final Catalogue models;
    private final IntFunction<Gpus.Gpu> gpus;

    Sizer(Catalogue models, IntFunction<Gpus.Gpu> gpus) {
        this.models = models;
        this.gpus = gpus;
    }

    /** The stage with what it leaves to be sized filled in. */
    StageEntry size(StageEntry stage, DeployFile file) {
        return explaining(stage, () -> switch (stage.backend()) {
            case LlamaBackend llama -> LlamaSizing.size(stage, llama, models.decoder(llama.model()));
            case LibllamaBackend llama
            when llama.gpu().isEmpty() -> LibllamaSizing.sizeForCpu(stage, llama, models.decoder(llama.model()));
            case LibllamaBackend llama -> {
                long room = room(stage, llama.gpu().orElseThrow(), file);
                yield LibllamaSizing.sizeForGpu(stage, llama, models.decoder(llama.model()), room);
            }
            default -> stage;
        });
    }

    Footprint footprint(StageEntry stage) {
        Limits limits = stage.limits();
        Footprint own = explaining(stage, () -> switch (stage.backend()) {
            case WhisperBackend whisper -> WhisperSizing.of(limits, models.checkpoint(whisper.model()));
            case Idefics3Backend encoder -> Idefics3Sizing.of(encoder, limits, models.checkpoint(encoder.model()));
            case MtmdBackend encoder ->
                MtmdSizing.of(encoder, limits, models.projector(encoder), models.decoder(encoder.model()));
            case PixelsBackend pixels -> PixelsSizing.of(pixels, limits);
            case LlamaBackend llama -> LlamaSizing.of(llama, limits, models.decoder(llama.model()));
            case LibllamaBackend llama -> LibllamaSizing.of(llama, limits, models.decoder(llama.model()));
            case LlamaServerBackend server -> LlamaServerSizing.of(server, limits, models);
            case OpenAiBackend _ -> OpenAiSizing.of(limits);
            case PiperBackend piper -> PiperSizing.of(piper, limits);
            case FilterBackend _ ->
                throw new DeploymentException(stage.title() + " is your own service, which Segue does not run.");
        });
        boolean onnxOnGpu =
                stage.backend() instanceof OnnxBackend && stage.backend().gpu().isPresent();
        return (onnxOnGpu ? onCuda(own) : own).plus("memory_overhead_bytes", stage.overheadBytes());
    }

    /** One replica's share of what the other stages leave of a GPU, unless its demand is stated. */
    private long room(StageEntry thinker, int device, DeployFile file) {
        String pool = Gpus.pool(device);
        Long stated = thinker.demands().get(pool);
        if (stated != null) {
            return stated;
        }
        long room = (long) (gpus.apply(device).freeBytes() * (1 - GPU_MARGIN));
        long taken = 0;
        for (StageEntry other : file.stages()) {
            room = Math.min(room, other.capacities().getOrDefault(pool, room));
            if (other.stageId() != thinker.stageId()
                    && other.isLocal()
                    && other.backend().gpu().equals(OptionalInt.of(device))) {
                taken += other.replicas()
                        * other.demands().getOrDefault(pool, footprint(other).gpuBytes() + MIB);
            }
        }
        // Demands are rounded up to a mebibyte.
        return (room - taken) / Math.max(1, thinker.replicas()) - MIB;
    }

    /** The graphs are loaded through the host, and are float32 on a GPU. */
    private static Footprint onCuda(Footprint onHost) {
        long graphs = onHost.outsideHeap().stream()
                .filter(term ->
                        Set.of("weights", "key-value cache", "working memory").contains(term.name()))
                .mapToLong(Footprint.Term::bytes)
                .sum();
        return onHost.plus("CUDA", ONNX_CUDA_BYTES)
                .plusOnGpu("weights", 2 * graphs)
                .plusOnGpu("working memory", ONNX_CUDA_BYTES)
                .plusCuda();
    }

    private static <T> T explaining(StageEntry stage, Supplier<T> work) {
        try {
            return work.get();
        } catch (ModelException e) {
            throw new DeploymentException(stage.place() + ": " + stage.title() + ": " + e.getMessage(), e);
        }
    }
}
