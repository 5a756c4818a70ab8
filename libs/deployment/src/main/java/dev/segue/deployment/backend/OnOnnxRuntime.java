package dev.segue.deployment.backend;

import dev.segue.deployment.ByteSizes;
import dev.segue.deployment.model.Catalogue;
import java.util.OptionalInt;
import java.util.Set;

/** A backend that runs on ONNX Runtime. The launcher gets the runtime's CUDA build for one that has a GPU. */
public interface OnOnnxRuntime extends Backend {
    /** cuDNN's kernels on the host, and its workspace with ONNX Runtime's arena on the device. An estimate. */
    long CUDA_BYTES = ByteSizes.GIB;

    /** {@code cpu}, {@code cuda} or {@code cuda:N}. */
    String device();

    /** Without what a GPU adds. */
    Footprint hostFootprint(Limits limits, Catalogue models);

    @Override
    default OptionalInt gpu() {
        return DeviceName.gpu(device());
    }

    /** The graphs are loaded through the host, and are float32 on a GPU. */
    @Override
    default Footprint footprint(Limits limits, Catalogue models) {
        Footprint onHost = hostFootprint(limits, models);
        if (gpu().isEmpty()) {
            return onHost;
        }
        long graphs = onHost.outsideHeap().stream()
                .filter(term ->
                        Set.of("weights", "key-value cache", "working memory").contains(term.name()))
                .mapToLong(Footprint.Term::bytes)
                .sum();
        return onHost.plus("CUDA", CUDA_BYTES)
                .plusOnGpu("weights", 2 * graphs)
                .plusOnGpu("working memory", CUDA_BYTES)
                .plusCuda();
    }
}
