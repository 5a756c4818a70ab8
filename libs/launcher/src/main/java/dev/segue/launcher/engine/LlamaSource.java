package dev.segue.launcher.engine;

import dev.segue.deployment.DeploymentException;
import dev.segue.models.Digests;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One commit of llama.cpp. It is pinned by the files that are compiled, so it verifies alike in whatever it came.
 *
 * @param archive upstream's own
 * @param sha256 of what {@code sha256sum} prints for those files, in the order of their paths
 */
record LlamaSource(String version, URI archive, String sha256) {
    static final String VARIABLE = "SEGUE_LLAMA_SOURCE";

    static final LlamaSource PINNED = new LlamaSource(
            "1.0.0",
            URI.create("https://github.com/ggml-org/llama.cpp/archive/f5e6915c28f10330885fcb9243a93ae98d3115ab.tar.gz"),
            "fa5ad82797ff3dcbea6f8cb517d8f3b77d86c0fe37d861ac164a6465756de04f");

    /** All that libllama and libmtmd are built from, less whatever in them is hidden or a test. */
    private static final List<String> PARTS =
            List.of("CMakeLists.txt", "LICENSE", "cmake", "ggml", "include", "src", "tools/mtmd", "vendor");

    /** Deep enough for another project's archive that holds the source. */
    private static final int MAX_DEPTH = 4;

    /** Upstream's archive is under 100 MiB. */
    private static final long MAX_ARCHIVE_BYTES = 512L << 20;

    private static final int TIMEOUT_MS = 60_000;

    /** Copies the pinned files, and no others, into a new folder under {@code scratch}, and returns it. */
    Path checkOut(Workshop shop, Path scratch) throws IOException {
        Optional<Path> given = shop.variable(VARIABLE).map(Path::of);
        if (given.isPresent() && !Files.exists(given.get())) {
            throw new DeploymentException(VARIABLE + " names " + given.get() + ", which does not exist.");
        }
        Path origin = given.isPresent() ? given.get().toRealPath() : download(shop, scratch.resolve("source.tar.gz"));
        String name = given.map(Path::toString).orElse(archive.toString());
        Path root = root(Files.isDirectory(origin) ? origin : unpack(shop, origin, scratch), name);
        Path copy = scratch.resolve("source");
        StringBuilder listing = new StringBuilder();
        for (String file : files(root)) {
            Files.createDirectories(copy.resolve(file).resolveSibling(""));
            Files.copy(root.resolve(file), copy.resolve(file));
            listing.append(Digests.freshSha256(copy.resolve(file)))
                    .append("  ")
                    .append(file)
                    .append('\n');
        }
        String found = Digests.ofText(listing.toString());
        if (!found.equals(sha256)) {
            throw new DeploymentException(
                    "%s is not llama.cpp %s as Segue pins it: its files have the digest %s, and not %s. Use %s."
                            .formatted(name, version, found, sha256, archive));
        }
        return copy;
    }

    private Path download(Workshop shop, Path file) {
        String label = "Downloading llama.cpp " + version;
        try {
            URLConnection connection = archive.toURL().openConnection();
            connection.setConnectTimeout(TIMEOUT_MS);
            connection.setReadTimeout(TIMEOUT_MS);
            try (InputStream in = connection.getInputStream();
                    OutputStream out = Files.newOutputStream(file)) {
                long done = 0;
                for (byte[] piece = in.readNBytes(1 << 20); piece.length > 0; piece = in.readNBytes(1 << 20)) {
                    done += piece.length;
                    if (done > MAX_ARCHIVE_BYTES) {
                        throw new IOException("it is over " + MAX_ARCHIVE_BYTES + " bytes");
                    }
                    out.write(piece);
                    // An archive that is made on demand comes without its length.
                    shop.report(
                            label,
                            done,
                            Math.max(
                                    done + 1,
                                    connection.getContentLengthLong() > 0
                                            ? connection.getContentLengthLong()
                                            : 64 << 20));
                }
                shop.report(label, done, done);
            }
            return file;
        } catch (IOException e) {
            throw new DeploymentException(
                    "llama.cpp could not be downloaded from %s (%s). Check the network, or fetch that file elsewhere and set %s to it."
                            .formatted(archive, e, VARIABLE),
                    e);
        }
    }

    private static Path unpack(Workshop shop, Path file, Path scratch) throws IOException {
        Path folder = Files.createDirectory(scratch.resolve("unpacked"));

        shop.run("Unpacking " + file, List.of("tar", "-xf", file.toString(), "-C", folder.toString()), _ -> {});
        return folder;
    }

    private static Path root(Path folder, String name) throws IOException {
        try (Stream<Path> roots =
                Files.find(folder, MAX_DEPTH, (path, _) -> Files.isRegularFile(path.resolve("include/llama.h")))) {
            return roots.filter(path -> Files.isDirectory(path.resolve("ggml")))
                    .min(Comparator.comparingInt(Path::getNameCount))
                    .orElseThrow(() -> new DeploymentException(name + " does not hold the source of llama.cpp."));
        }
    }

    private static List<String> files(Path root) throws IOException {
        List<String> files = new ArrayList<>();
        for (Path part : PARTS.stream().map(root::resolve).filter(Files::exists).toList()) {
            try (Stream<Path> paths = Files.walk(part)) {
                paths.filter(path -> Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS))
                        .map(path -> root.relativize(path).toString())
                        .filter(path -> !path.matches("(?s).*/(\\.|test).*"))
                        .forEach(files::add);
            }
        }
        return files.stream().sorted().toList();
    }
}
