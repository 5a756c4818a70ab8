package dev.segue.launcher.engine;

import static dev.segue.deployment.ByteSizes.GIB;

import dev.segue.deployment.Notice;
import dev.segue.deployment.host.Gpus;
import dev.segue.deployment.host.HostMemory;
import dev.segue.models.Digests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds libllama and libmtmd from the pinned source. */
public final class LlamaBuild {
    private static final List<String> FLAGS = List.of(
            "-DCMAKE_BUILD_TYPE=Release",
            "-DBUILD_SHARED_LIBS=ON",
            // So that the libraries find each other wherever their folder is moved.
            "-DCMAKE_BUILD_RPATH_USE_ORIGIN=ON",
            // GCC 12 optimises away the set-up of AMX's tiles, and the first step then ends the process.
            "-DCMAKE_CXX_FLAGS=-U__AMX_INT8__",
            "-DLLAMA_BUILD_IS_DEV=OFF",
            "-DLLAMA_BUILD_MTMD=ON",
            "-DMTMD_VIDEO=OFF",
            "-DGGML_METAL=OFF",
            "-DLLAMA_BUILD_COMMON=OFF",
            "-DLLAMA_BUILD_TOOLS=OFF",
            "-DLLAMA_BUILD_TESTS=OFF",
            "-DLLAMA_BUILD_EXAMPLES=OFF",
            "-DLLAMA_BUILD_SERVER=OFF",
            "-DLLAMA_BUILD_APP=OFF");

    /** The cache is always float16 and a model is on one GPU, so the kernels for all else are left out. */
    private static final List<String> CUDA_FLAGS =
            List.of("-DGGML_CUDA=ON", "-DGGML_CUDA_FA_QUANTS=f16-f16", "-DGGML_CUDA_NCCL=OFF");

    /** One plug-in for each generation of CPU, of which the library picks the best when it loads. */
    private static final List<String> PORTABLE_FLAGS =
            List.of("-DGGML_NATIVE=OFF", "-DGGML_BACKEND_DL=ON", "-DGGML_CPU_ALL_VARIANTS=ON");

    /** Ninja counts its steps, and Make gives a percentage. */
    private static final Pattern STEP = Pattern.compile("^\\[ *(\\d+)(?:/(\\d+)|%)]");

    private static final long BYTES_PER_COMPILER = 2 * GIB;

    private final LlamaSource source;
    private final Workshop shop;
    private final boolean cuda;
    private final List<String> flags = new ArrayList<>(FLAGS);

    /** What else the result depends on. */
    private final List<String> hardware =
            new ArrayList<>(List.of(System.getProperty("os.name"), System.getProperty("os.arch")));

    private LlamaBuild(LlamaSource source, Workshop shop, boolean cuda) {
        this.source = source;
        this.shop = shop;
        this.cuda = cuda;
        flags.addAll(cuda ? CUDA_FLAGS : List.of());
    }

    /** The folder of a build for this machine's CPU, and for one of its GPUs if {@code gpu} names one. */
    public static Path forThisHost(OptionalInt gpu, Workshop shop) {
        return forThisHost(LlamaSource.PINNED, gpu, shop);
    }

    static Path forThisHost(LlamaSource source, OptionalInt gpu, Workshop shop) {
        LlamaBuild build = new LlamaBuild(source, shop, gpu.isPresent());
        build.flags.add("-DGGML_NATIVE=ON");
        build.hardware.add(cpuFeatures());
        gpu.ifPresent(device -> build.flags.add("-DCMAKE_CUDA_ARCHITECTURES="
                + new Gpus(shop.environment()).get(device).computeCapability().replace(".", "") + "-real"));
        return build.get();
    }

    /** The folder of a build for any CPU of this kind, and for GPUs of the given CUDA architectures, such as 89 and 90. */
    public static Path portable(List<Integer> cudaArchitectures, Workshop shop) {
        LlamaBuild build = new LlamaBuild(LlamaSource.PINNED, shop, !cudaArchitectures.isEmpty());
        build.flags.addAll(PORTABLE_FLAGS);
        if (build.cuda) {
            build.flags.add(cudaArchitectures.stream()
                    .map(each -> each + "-real")
                    .collect(Collectors.joining(";", "-DCMAKE_CUDA_ARCHITECTURES=", "")));
        }
        return build.get();
    }

    private Path get() {
        String key =
                Digests.ofText(source.sha256() + " " + flags + " " + hardware).substring(0, 16);
        return EngineShelf.of(shop.environment())
                .get("llama.cpp-%s-%s-%s".formatted(source.version(), cuda ? "cuda" : "cpu", key), this::make);
    }

    private void make(Path result, Path scratch) throws IOException {
        Toolchain tools = Toolchain.find(shop, cuda);
        String label = "Building llama.cpp " + source.version() + (cuda ? " for CUDA" : " for the CPU");
        Path work = scratch.resolve("build");
        List<String> configure = new ArrayList<>(List.of(
                tools.cmake().toString(), "-S", source.checkOut(shop, scratch).toString(), "-B", work.toString()));
        configure.addAll(tools.flags());
        configure.addAll(flags);
        shop.report(label, 0, 100);
        shop.run(label, configure, _ -> {});
        shop.run(
                label,
                List.of(tools.cmake().toString(), "--build", work.toString(), "--parallel", Integer.toString(jobs())),
                line -> {
                    Matcher step = STEP.matcher(line);
                    if (step.find()) {
                        long total = step.group(2) == null ? 100 : Long.parseLong(step.group(2));
                        shop.progress()
                                .accept(new Notice.Progress(
                                        Math.min(Long.parseLong(step.group(1)), total - 1), total, label));
                    }
                });
        try (Stream<Path> built = Files.list(work.resolve("bin"))) {
            for (Path library : built.toList()) {
                Files.move(library, result.resolve(library.getFileName()));
            }
        }
        Files.copy(scratch.resolve("source/LICENSE"), result.resolve("LICENSE"));
        shop.report(label, 100, 100);
    }

    private static int jobs() {
        return Math.clamp(
                HostMemory.availableBytes().orElse(Long.MAX_VALUE) / BYTES_PER_COMPILER,
                1,
                Runtime.getRuntime().availableProcessors());
    }

    /** {@code SEGUE_HOME} may be shared with a machine that lacks some of this one's instructions. */
    private static String cpuFeatures() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
            return lines.filter(line -> line.startsWith("flags") || line.startsWith("Features"))
                    .findFirst()
                    .orElse("");
        } catch (IOException _) {
            return "";
        }
    }
}
