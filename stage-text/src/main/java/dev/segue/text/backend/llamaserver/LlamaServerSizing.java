package dev.segue.text.backend.llamaserver;

import static dev.segue.deployment.ByteSizes.MIB;

import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.model.Catalogue;
import dev.segue.deployment.model.DecoderShape;
import dev.segue.deployment.model.ModelSpec;
import dev.segue.models.ModelException;
import dev.segue.relay.RelaySizing;
import dev.segue.text.external.PinnedFile;
import java.nio.file.Files;

/** The memory of a stage and the llama-server under it, together. */
final class LlamaServerSizing {
    /** The server's code, its libraries and its vocabulary tables. */
    private static final long SERVER_BYTES = 160 * MIB;

    /** What a GPU's driver and kernels take on the host. An estimate: no GPU has been measured. */
    private static final long GPU_RUNTIME_BYTES = 1024 * MIB;

    /** The image encoder's activations. */
    private static final long ENCODER_BYTES = 256 * MIB;

    private LlamaServerSizing() {}

    /** On a GPU the weights still count here, because the file is mapped while they are copied to the device. */
    static Footprint of(LlamaServerBackend backend, Limits limits, Catalogue models) {
        DecoderShape model = shape(backend, models);
        boolean onCpu = backend.device().equals("cpu");
        long working = model.stepBytes(backend.maxBatchedTokens(), backend.contextTokens())
                + 4L * limits.slots() * model.vocabulary() * Float.BYTES
                + (backend.mmproj() == null ? 0 : ENCODER_BYTES);
        return Footprint.ofHeap(RelaySizing.heapBytes(limits))
                .plus("weights", model.weightBytes() + projectorBytes(backend))
                .plus("key-value cache", onCpu ? backend.contextTokens() * model.kvBytesPerToken() : 0)
                .plus("working memory", onCpu ? working : GPU_RUNTIME_BYTES)
                .plus("runtime", Footprint.JVM_BYTES + SERVER_BYTES);
    }

    /** The least that the GPU must hold. */
    static long deviceBytes(LlamaServerBackend backend, Catalogue models) {
        DecoderShape model = shape(backend, models);
        return model.weightBytes() + projectorBytes(backend) + backend.contextTokens() * model.kvBytesPerToken();
    }

    private static DecoderShape shape(LlamaServerBackend backend, Catalogue models) {
        if (!Files.isRegularFile(backend.model().path())) {
            throw ModelException.invalid("The model file " + backend.model().path() + " does not exist.");
        }
        return models.decoder(ModelSpec.of(backend.model().path().toString()));
    }

    private static long projectorBytes(LlamaServerBackend backend) {
        PinnedFile mmproj = backend.mmproj();
        if (mmproj != null && !Files.isRegularFile(mmproj.path())) {
            throw ModelException.invalid("The mmproj_file " + mmproj.path() + " does not exist.");
        }
        return mmproj == null ? 0 : mmproj.path().toFile().length();
    }
}
