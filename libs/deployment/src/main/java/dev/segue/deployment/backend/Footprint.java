package dev.segue.deployment.backend;

import dev.segue.deployment.ByteSizes;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The most memory that one replica holds, under full load or while it prepares its model, as named terms. An honest
 * footprint's measured peak lies between half and all of its sum.
 *
 * @param heapBytes the least Java heap that the stage needs
 * @param outsideHeap everything else in the host's memory
 * @param onGpu what it holds on its GPU, if it has one
 */
public record Footprint(long heapBytes, List<Term> outsideHeap, List<Term> onGpu) {
    /** CUDA's context, its kernels and cuBLAS's workspace. */
    private static final long CUDA_DEVICE_BYTES = 700 * ByteSizes.MIB;

    /** The driver and the libraries of CUDA, as they are mapped into the process. */
    private static final long CUDA_HOST_BYTES = 1200 * ByteSizes.MIB;
    /** A JVM with Spring Boot and gRPC, beside its heap: classes, compiled code, stacks and network buffers. */
    public static final long JVM_BYTES = 144 * ByteSizes.MIB;

    public record Term(String name, long bytes) {}

    public static Footprint ofHeap(long heapBytes) {
        return new Footprint(heapBytes, List.of(), List.of());
    }

    public Footprint plus(String name, long bytes) {
        return new Footprint(heapBytes, with(outsideHeap, name, bytes), onGpu);
    }

    public Footprint plusOnGpu(String name, long bytes) {
        return new Footprint(heapBytes, outsideHeap, with(onGpu, name, bytes));
    }

    /** With what any process needs that uses a GPU. */
    public Footprint plusCuda() {
        return plus("CUDA", CUDA_HOST_BYTES).plusOnGpu("CUDA", CUDA_DEVICE_BYTES);
    }

    public long gpuBytes() {
        return sum(onGpu);
    }

    public List<Term> terms() {
        return with(outsideHeap, "heap", heapBytes);
    }

    public long totalBytes() {
        return sum(terms());
    }

    private static List<Term> with(List<Term> terms, String name, long bytes) {
        return Stream.concat(terms.stream(), Stream.of(new Term(name, bytes))).toList();
    }

    private static long sum(List<Term> terms) {
        return terms.stream().mapToLong(Term::bytes).sum();
    }

    /** The sum written out, in exact bytes. */
    public static String describe(List<Term> terms) {
        return terms.stream()
                .map(term -> term.name() + " " + ByteSizes.exact(term.bytes()))
                .collect(Collectors.joining(" + "));
    }
}
