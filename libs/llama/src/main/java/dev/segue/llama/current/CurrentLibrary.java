package dev.segue.llama.current;

import dev.segue.llama.Llama;
import dev.segue.models.ModelException;
import dev.segue.models.ModelException.Reason;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Loads a build of llama.cpp 1.0, if that is what a folder holds. */
public final class CurrentLibrary {
    /** Structs change even between patch releases, and a wrong layout ends the process. */
    public static final String VERSION = "1.0.0";

    private static final Map<Path, Llama> OPENED = new ConcurrentHashMap<>();

    private CurrentLibrary() {}

    /** The folder holds libllama, libmtmd and the libraries of ggml. */
    public static Llama open(Path folder) {
        return OPENED.computeIfAbsent(folder, CurrentLibrary::load);
    }

    private static Llama load(Path folder) {
        SymbolLookup core = lookup(folder, "llama");
        requireVersion(folder, core);
        Llama llama = Llama.start(core.or(lookup(folder, "mtmd")));
        llama.log().install(llama, MtmdApi.LOG_SET);
        try (Arena arena = Arena.ofConfined()) {
            // A portable build has its backends as plug-ins, and any other has them linked in.
            if (llama.asSegment(CurrentApi.DEVICE_BY_NAME, arena.allocateFrom("CPU"))
                            .address()
                    == 0) {
                llama.run(CurrentApi.BACKEND_LOAD_ALL, arena.allocateFrom(folder.toString()));
            }
        }
        return llama;
    }

    private static void requireVersion(Path folder, SymbolLookup core) {
        String found = core.find(CurrentApi.VERSION.symbol()).isPresent()
                ? new Llama(core).asString(CurrentApi.VERSION)
                : "older than 1.0";
        // Upstream adds the suffix unless it is told that a build is a release.
        if (!found.equals(VERSION) && !found.equals(VERSION + "-dev")) {
            throw new ModelException(
                    Reason.MISSING_NATIVE_LIBRARY,
                    "The llama.cpp in %s is %s, and Segue needs %s. Leave `library` out, and Segue builds that itself."
                            .formatted(folder, found, VERSION));
        }
    }

    private static SymbolLookup lookup(Path folder, String name) {
        Path file = folder.resolve(System.mapLibraryName(name));
        try {
            // Unlike a lookup, this fails with the loader's own reason.
            System.load(file.toString());
            return SymbolLookup.libraryLookup(file, Arena.global());
        } catch (UnsatisfiedLinkError e) {
            throw ModelException.missingNativeLibrary(
                    file.toString(),
                    "`library` must be a folder with libllama, libmtmd and ggml's libraries. They need libgomp, and a"
                            + " build for CUDA needs NVIDIA's driver and CUDA's runtime.",
                    e);
        }
    }
}
