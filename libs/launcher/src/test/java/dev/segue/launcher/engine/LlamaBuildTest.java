package dev.segue.launcher.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.SimpleFileServer;
import dev.segue.deployment.Executables;
import dev.segue.deployment.Notice;
import dev.segue.models.Digests;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With the real CMake and compiler, on a source of one function. */
@Tag("models")
class LlamaBuildTest {
    private static final Map<String, String> FILES = new TreeMap<>(Map.of(
            "CMakeLists.txt", """
                    cmake_minimum_required(VERSION 3.14)
                    project(llama CXX)
                    set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
                    add_library(llama ggml/one.cpp)
                    """,
            "LICENSE", "MIT",
            "ggml/one.cpp", "int one() { return 1; }",
            "include/llama.h", ""));

    @TempDir
    private Path folder;

    private final Map<String, String> environment = new HashMap<>(Map.of("PATH", System.getenv("PATH")));
    private final List<Notice.Progress> progress = new CopyOnWriteArrayList<>();
    private HttpServer upstream;
    private Path checkout;

    @BeforeEach
    void serve() throws IOException {
        assumeTrue(Executables.find("cmake", environment).isPresent(), "cmake is not on the PATH");
        environment.put("SEGUE_HOME", folder.resolve("home").toString());
        checkout = folder.resolve("llama.cpp-abc");
        for (var file : FILES.entrySet()) {
            write(file.getKey(), file.getValue());
        }
        upstream = SimpleFileServer.createFileServer(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), folder, SimpleFileServer.OutputLevel.NONE);
        upstream.start();
    }

    @AfterEach
    void stop() {
        if (upstream != null) {
            upstream.stop(0);
        }
    }

    @Test
    void theArchiveIsBuiltOnce() throws Exception {
        write("docs/not-compiled.md", "Any words");
        new ProcessBuilder("tar", "-czf", "source.tar.gz", "llama.cpp-abc")
                .directory(folder.toFile())
                .start()
                .waitFor();

        Path engine = build(OptionalInt.empty());

        assertThat(engine.resolve(System.mapLibraryName("llama"))).isNotEmptyFile();
        assertThat(progress.getLast()).isEqualTo(new Notice.Progress(100, 100, "Building llama.cpp 9.9 for the CPU"));
        environment.put("PATH", "");
        assertThat(build(OptionalInt.empty())).isEqualTo(engine);
    }

    @Test
    void aChangedSourceIsRefusedAndLeavesNothing() throws IOException {
        environment.put(LlamaSource.VARIABLE, checkout.toString());
        write("ggml/two.cpp", "");

        assertThatThrownBy(() -> build(OptionalInt.empty())).hasMessageContainingAll("is not llama.cpp 9.9", digest());
        assertThat(folder.resolve("home/engines/v1")).isDirectoryNotContaining(Files::isDirectory);
        Files.delete(checkout.resolve("ggml/two.cpp"));
        assertThat(build(OptionalInt.empty())).isNotEmptyDirectory();
    }

    @Test
    void whatIsMissingIsNamedWithItsRemedy() throws IOException {
        assertThatThrownBy(() -> build(OptionalInt.empty()))
                .hasMessageContainingAll("could not be downloaded", LlamaSource.VARIABLE);

        Path programs = Files.createDirectory(folder.resolve("bin"));
        environment.putAll(Map.of("PATH", programs.toString(), "CUDA_HOME", folder.toString()));
        OptionalInt gpu = OptionalInt.of(0);
        assertThatThrownBy(() -> build(gpu)).hasMessageContainingAll("no device cuda:0", "does not fall back");
        install(programs, "nvidia-smi");
        assertThatThrownBy(() -> build(gpu)).hasMessageContainingAll("CMake", "apt-get install");
        install(programs, "cmake");
        assertThatThrownBy(() -> build(gpu)).hasMessageContaining("a C++ compiler");
        install(programs, "g++");
        install(programs, "make");
        assertThatThrownBy(() -> build(gpu)).hasMessageContainingAll("nvcc", "CUDA_HOME");
        assertThatThrownBy(() -> build(OptionalInt.of(1))).hasMessageContainingAll("no device cuda:1", "lists 1");
    }

    private Path build(OptionalInt gpu) {
        URI archive = URI.create("http://127.0.0.1:" + upstream.getAddress().getPort() + "/source.tar.gz");
        return LlamaBuild.forThisHost(
                new LlamaSource("9.9", archive, digest()), gpu, new Workshop(environment, progress::add, () -> false));
    }

    private static String digest() {
        StringBuilder listing = new StringBuilder();
        FILES.forEach((name, text) -> listing.append(Digests.ofText(text) + "  " + name + "\n"));
        return Digests.ofText(listing.toString());
    }

    private void write(String name, String text) throws IOException {
        Files.createDirectories(checkout.resolve(name).getParent());
        Files.writeString(checkout.resolve(name), text);
    }

    /** Whatever it is called, it answers as nvidia-smi does. */
    private static void install(Path programs, String name) throws IOException {
        Path program =
                Files.writeString(programs.resolve(name), "#!/bin/sh\necho '0, GPU-1, 24564, 24000, 8.9, RTX 4090'\n");
        Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwx------"));
    }
}
