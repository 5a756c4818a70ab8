package dev.segue.launcher.engine;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.Notice;
import dev.segue.models.Digests;
import dev.segue.models.OnnxLibrary;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** ONNX Runtime's GPU build. Its Java classes are those that Segue ships, so only its native libraries are kept. */
public final class OnnxGpuBuild {
    static final String VERSION = "1.29.0";

    private static final String ARTIFACT = "com.microsoft.onnxruntime:onnxruntime_gpu:" + VERSION;
    private static final String SHA256 = "fe39a98c499fc9be3944dd2bf2fb77d7dc5f152668bf95d8beb1c3d7b22f2a89";
    private static final String LIBRARIES = "/ai/onnxruntime/native/linux-x64";
    private static final String LABEL = "Downloading ONNX Runtime " + VERSION + " for CUDA";
    private static final long BYTES = 642_000_000;

    private OnnxGpuBuild() {}

    /** The folder of its libraries. Maven does the download, because it knows the user's mirrors and proxies. */
    public static Path get(Workshop shop) {
        return EngineShelf.of(shop.environment()).get("onnxruntime-" + VERSION + "-cuda", (result, scratch) -> {
            Path jar = download(shop, scratch);
            String found = Digests.freshSha256(jar);
            if (!found.equals(SHA256)) {
                throw new DeploymentException("%s has SHA-256 %s, and Segue pins %s. Check Maven's mirror."
                        .formatted(ARTIFACT, found, SHA256));
            }
            try (FileSystem entries = FileSystems.newFileSystem(jar);
                    Stream<Path> libraries = Files.list(entries.getPath(LIBRARIES))) {
                for (Path library : libraries.toList()) {
                    Files.copy(library, result.resolve(String.valueOf(library.getFileName())));
                }
            }
            shop.report(LABEL, BYTES, BYTES);
        });
    }

    private static Path download(Workshop shop, Path scratch) throws IOException {
        // In a checkout the wrapper is beside the segue script.
        Path maven = Optional.ofNullable(System.getProperty("segue.command"))
                .flatMap(script ->
                        shop.find(Path.of(script).resolveSibling("mvnw").toString()))
                .or(() -> shop.find("mvn"))
                .orElseThrow(() -> new DeploymentException(
                        ("device: cuda needs %s, which Maven downloads, and mvn is not on the PATH."
                                        + " Install Maven, or set %s to a folder with that jar's libraries.")
                                .formatted(ARTIFACT, OnnxLibrary.VARIABLE)));
        Path pom = Files.writeString(scratch.resolve("pom.xml"), """
                <project><modelVersion>4.0.0</modelVersion><groupId>dev.segue</groupId><artifactId>fetch</artifactId><version>1</version></project>
                """);
        Pattern counted = Pattern.compile("(\\d+)/\\d+ MB");
        shop.report(LABEL, 0, BYTES);
        shop.run(
                LABEL,
                List.of(
                        maven.toString(),
                        "--file",
                        pom.toString(),
                        "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy",
                        "-Dartifact=" + ARTIFACT,
                        "-DoutputDirectory=" + scratch),
                line -> counted.matcher(line)
                        .results()
                        .findFirst()
                        .ifPresent(megabytes -> shop.progress()
                                .accept(new Notice.Progress(
                                        Math.min(Long.parseLong(megabytes.group(1)) * 1_000_000, BYTES - 1),
                                        BYTES,
                                        LABEL))));
        return scratch.resolve("onnxruntime_gpu-" + VERSION + ".jar");
    }
}
