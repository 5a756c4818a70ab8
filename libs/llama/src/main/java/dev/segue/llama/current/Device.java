package dev.segue.llama.current;

import static dev.segue.llama.current.CurrentStructs.MODEL_PARAMS;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.segue.llama.Llama;
import dev.segue.llama.Model;
import dev.segue.models.ModelException;
import dev.segue.models.ModelException.Reason;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;

/** Where a model runs: the CPU, or one GPU that holds all of it. */
public final class Device {
    /** Reads the weights into their buffers. A mapped file would count as resident beside a copy that is repacked. */
    private static final int LOAD_MODE_NONE = 0;

    private final Llama llama;
    private final String name;
    private final MemorySegment gpu;

    private Device(Llama llama, String name, MemorySegment gpu) {
        this.llama = llama;
        this.name = name;
        this.gpu = gpu;
    }

    /** The CUDA device of that number, or else the CPU. Refuses if the library cannot reach it. */
    public static Device of(Llama llama, OptionalInt gpu) {
        return gpu.isPresent() ? cuda(llama, gpu.getAsInt()) : cpu(llama);
    }

    private static Device cpu(Llama llama) {
        return new Device(llama, "cpu", MemorySegment.NULL);
    }

    private static Device cuda(Llama llama, int index) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment gpu = llama.asSegment(CurrentApi.DEVICE_BY_NAME, arena.allocateFrom("CUDA" + index));
            if (gpu.address() == 0) {
                String said = llama.log().takeError();
                throw new ModelException(
                        Reason.DEVICE_UNAVAILABLE,
                        ("llama.cpp finds no device cuda:%d%s, and Segue does not fall back to the CPU. Check that"
                                        + " nvidia-smi lists it and that the library was built for CUDA, or set device: cpu.")
                                .formatted(index, said.isEmpty() ? "" : " (" + said + ")"));
            }
            return new Device(llama, "cuda:" + index, gpu);
        }
    }

    public Llama llama() {
        return llama;
    }

    public boolean isGpu() {
        return gpu.address() != 0;
    }

    /** Such as {@code cuda:0 (NVIDIA L4)}. */
    public String description() {
        return isGpu() ? name + " (" + llama.asString(CurrentApi.DEVICE_DESCRIPTION, gpu) + ")" : name;
    }

    /** Loads a model's shards, given in order. */
    public Model load(List<Path> shards) {
        return load(shards, false);
    }

    /** Loads a model's vocabulary and dimensions, without its weights. */
    public Model describe(List<Path> shards) {
        return cpu(llama).load(shards, true);
    }

    /** Explains why the library has just failed at {@code what}. */
    public ModelException failure(String what) {
        String said = llama.log().takeError();
        if (isGpu() && said.contains("out of memory")) {
            return new ModelException(
                    Reason.DEVICE_UNAVAILABLE,
                    "%s is out of memory, with %,d MiB free after llama.cpp failed to %s: %s. Free the GPU, or lower context_tokens."
                            .formatted(description(), freeBytes() >> 20, what, said));
        }
        return ModelException.invalid("llama.cpp " + CurrentLibrary.VERSION + " cannot " + what + ": " + said + ".");
    }

    MemorySegment pointer() {
        return gpu;
    }

    private long freeBytes() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment free = arena.allocate(JAVA_LONG);
            llama.run(CurrentApi.DEVICE_MEMORY, gpu, free, arena.allocate(JAVA_LONG));
            return free.get(JAVA_LONG, 0);
        }
    }

    private Model load(List<Path> shards, boolean withoutWeights) {
        shards.forEach(Model::requireGguf);
        llama.log().takeError();
        try (Arena arena = Arena.ofConfined()) {
            // The list ends with a null. Left out, it would mean every device.
            MemorySegment devices = arena.allocate(ADDRESS, 2);
            devices.setAtIndex(ADDRESS, 0, gpu);
            MemorySegment params = llama.asSegment(CurrentApi.MODEL_DEFAULT_PARAMS, arena);
            MODEL_PARAMS.set(params, "devices", devices);
            MODEL_PARAMS.set(params, "n_gpu_layers", isGpu() ? -1 : 0);
            MODEL_PARAMS.set(params, "load_mode", LOAD_MODE_NONE);
            MODEL_PARAMS.set(params, "no_alloc", withoutWeights);
            MemorySegment paths = arena.allocate(ADDRESS, shards.size());
            for (int i = 0; i < shards.size(); i++) {
                paths.setAtIndex(ADDRESS, i, arena.allocateFrom(shards.get(i).toString()));
            }
            MemorySegment model =
                    llama.asSegment(CurrentApi.MODEL_LOAD_FROM_SPLITS, paths, (long) shards.size(), params);
            if (model.address() == 0) {
                throw failure("load " + shards.getFirst());
            }
            return new Model(llama, model, shards.getFirst(), llama.asInt(CurrentApi.MODEL_N_EMBD_INP, model));
        }
    }
}
