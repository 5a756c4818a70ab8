package dev.segue.text.backend.bundled;

import dev.segue.llama.Api;
import dev.segue.llama.Llama;
import dev.segue.llama.Model;
import dev.segue.models.ModelException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the library in its jar and loads it, once. */
public final class BundledLibrary {
    private static final String NAME = "llama.cpp (libjllama)";
    private static final String OTHER_ENGINE = "the backend llamacpp.text.v2";

    /** What the Linux builds link against beyond libc, with the Debian and the Fedora package that holds each. */
    private static final List<SystemLibrary> LINUX_NEEDS = List.of(
            new SystemLibrary("libgomp.so.1", "libgomp1", "libgomp"),
            new SystemLibrary("libstdc++.so.6", "libstdc++6", "libstdc++"));

    private static @Nullable Llama loaded;

    private BundledLibrary() {}

    /** Maps a GGUF file into memory. Fails with a {@link ModelException} that gives the library's reason. */
    public static Model load(Path file) {
        Model.requireGguf(file);
        Llama llama = llama();
        llama.log().takeError();
        MemorySegment pointer;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment params = llama.asSegment(BundledApi.MODEL_DEFAULT_PARAMS, arena);
            BundledApi.MODEL_PARAMS.set(params, "n_gpu_layers", 0);
            pointer = llama.asSegment(BundledApi.MODEL_LOAD_FROM_FILE, arena.allocateFrom(file.toString()), params);
        }
        if (pointer.address() == 0) {
            throw ModelException.invalid(
                    "The built-in llama.cpp (b4916) cannot load %s: %s. If the model is newer than that, use %s."
                            .formatted(file, llama.log().takeError(), OTHER_ENGINE));
        }
        Model model = new Model(llama, pointer, file, llama.asInt(BundledApi.MODEL_N_EMBD, pointer));
        if (llama.asBoolean(Api.MODEL_IS_RECURRENT, pointer) || model.isMultiAxis()) {
            throw model.refuse(
                    file, "plain transformers, such as llama, qwen2 and gemma3 (llamacpp.text.v2 runs more)");
        }
        return model;
    }

    private static synchronized Llama llama() {
        if (loaded == null) {
            String os = System.getProperty("os.name");
            String resource = resource(os, System.getProperty("os.arch"));
            if (os.startsWith("Linux")) {
                LINUX_NEEDS.forEach(SystemLibrary::require);
                requireAvx2(resource);
            }
            loaded = Llama.start(open(resource));
        }
        return loaded;
    }

    static String resource(String os, String arch) {
        String machine = arch.equals("amd64") ? "x86_64" : arch;
        // The Windows build exports none of the C API.
        String resource = os.startsWith("Mac")
                ? "/de/kherud/llama/Mac/" + machine + "/libjllama.dylib"
                : "/de/kherud/llama/" + os + "/" + machine + "/libjllama.so";
        if (BundledLibrary.class.getResource(resource) == null) {
            throw ModelException.missingNativeLibrary(
                    NAME,
                    "It comes in de.kherud:llama, for Linux and macOS on x86-64 and ARM64. Put that jar on the class"
                            + " path, or use " + OTHER_ENGINE + ".",
                    new FileNotFoundException("there is no build for " + os + " on " + arch));
        }
        return resource;
    }

    /** The x86-64 build would die of an illegal instruction, without a word. */
    private static void requireAvx2(String resource) {
        try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
            if (resource.contains("x86_64")
                    && lines.filter(line -> line.startsWith("flags")).limit(1).anyMatch(f -> !f.contains(" avx2"))) {
                throw ModelException.missingNativeLibrary(
                        NAME, "Use " + OTHER_ENGINE + ".", new UnsupportedOperationException("this CPU has no AVX2"));
            }
        } catch (IOException e) {
            // Without /proc there is no telling, and nearly every CPU has it.
        }
    }

    private static SymbolLookup open(String resource) {
        try (InputStream bytes = BundledLibrary.class.getResourceAsStream(resource)) {
            Path folder = Files.createTempDirectory("segue-llama");
            Path file = folder.resolve(resource.substring(resource.lastIndexOf('/') + 1));
            try {
                Files.copy(bytes, file, StandardCopyOption.REPLACE_EXISTING);
                return SymbolLookup.libraryLookup(file, Arena.global());
            } finally {
                // A loaded library outlives its file, so even a killed process leaves nothing behind.
                Files.deleteIfExists(file);
                Files.delete(folder);
            }
        } catch (IOException | IllegalArgumentException e) {
            throw ModelException.missingNativeLibrary(
                    NAME,
                    "It needs glibc, and is unpacked into " + System.getProperty("java.io.tmpdir")
                            + ". Set java.io.tmpdir to a folder that is writable and not mounted noexec.",
                    e);
        }
    }

    record SystemLibrary(String file, String debianPackage, String fedoraPackage) {
        void require() {
            try {
                var _ = SymbolLookup.libraryLookup(file, Arena.global());
            } catch (IllegalArgumentException e) {
                throw ModelException.missingNativeLibrary(
                        file,
                        "llama.cpp needs it: run `apt-get install %s` or `dnf install %s`."
                                .formatted(debianPackage, fedoraPackage),
                        e);
            }
        }
    }
}
