package dev.segue.launcher.engine;

import dev.segue.deployment.DeploymentException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * The programs that build llama.cpp.
 *
 * @param flags tell CMake of the others
 */
record Toolchain(Path cmake, List<String> flags) {
    private static final String INSTALL = "Run `apt-get install cmake g++ make` or `dnf install cmake gcc-c++ make`";

    /** Refuses with the remedy if one is missing, before anything is downloaded. */
    static Toolchain find(Workshop shop, boolean cuda) {
        Path cmake = shop.find("cmake").orElseThrow(() -> missing("CMake", INSTALL));
        if (first(shop, shop.variable("CXX").orElse("c++"), "g++", "clang++").isEmpty()) {
            throw missing("a C++ compiler", INSTALL);
        }
        List<String> flags = new ArrayList<>();
        if (shop.find("ninja").isPresent()) {
            flags.addAll(List.of("-G", "Ninja"));
        } else if (shop.find("make").isEmpty()) {
            throw missing("Ninja or Make", INSTALL);
        }
        if (cuda) {
            String usual = shop.variable("CUDA_HOME").orElse("/usr/local/cuda") + "/bin/nvcc";
            Path nvcc = first(shop, shop.variable("CUDACXX").orElse("nvcc"), usual)
                    .orElseThrow(() -> missing(
                            "the CUDA toolkit's nvcc",
                            "Install the toolkit, and put nvcc on the PATH or set CUDA_HOME"));
            flags.add("-DCMAKE_CUDA_COMPILER=" + nvcc);
        }
        return new Toolchain(cmake, flags);
    }

    private static Optional<Path> first(Workshop shop, String... programs) {
        return Arrays.stream(programs)
                .flatMap(program -> shop.find(program).stream())
                .findFirst();
    }

    private static DeploymentException missing(String what, String remedy) {
        return new DeploymentException(
                "llama.cpp is built on first use, and that needs %s, which was not found. %s; or name a folder with a build in `library`."
                        .formatted(what, remedy));
    }
}
