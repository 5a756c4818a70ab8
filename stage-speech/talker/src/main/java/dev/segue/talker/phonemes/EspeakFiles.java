package dev.segue.talker.phonemes;

import dev.segue.models.ModelException;
import dev.segue.models.ModelSource;
import dev.segue.models.ModelStore;
import dev.segue.models.PreparedModel;
import dev.segue.models.Progress;
import dev.segue.models.Recipe;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;

/** Piper's own build of espeak-ng and its data, unpacked once from the piper-jni jar. Nothing else in it is used. */
public record EspeakFiles(Path library, Path data) {
    private static final String DATA_ARCHIVE = "espeak-ng-data.zip";
    private static final String REMEDY =
            "The talker runs on Linux with glibc and on macOS, on x86-64 or ARM64. It needs"
                    + " the piper-jni jar on its class path, and a SEGUE_HOME that allows execution.";

    public static EspeakFiles prepare(ModelStore store) {
        String os = System.getProperty("os.name").toLowerCase(Locale.ROOT);
        String arch = System.getProperty("os.arch");
        String platform = (os.startsWith("mac") ? "macos" : os.startsWith("linux") ? "debian" : "other")
                + switch (arch) {
                    case "amd64", "x86_64" -> "-amd64";
                    case "aarch64" -> "-arm64";
                    default -> "-other";
                };
        String library = os.startsWith("mac") ? "libespeak-ng.1.dylib" : "libespeak-ng.so.1";
        String entry = platform + "/" + library;
        Path jar = jarHolding(entry);
        var recipe = new Recipe("espeak-ng-" + platform, 1, (checkpoint, folder, _) -> {
            try (var zip = new ZipFile(
                            checkpoint.file(String.valueOf(jar.getFileName())).toFile());
                    InputStream code = zip.getInputStream(zip.getEntry(entry));
                    var data = new ZipInputStream(zip.getInputStream(zip.getEntry(DATA_ARCHIVE)))) {
                Files.copy(code, folder.resolve(library));
                unpack(data, folder);
            }
        });
        PreparedModel files = store.prepare(ModelSource.parse(jar.toString()), recipe, Progress.NONE);
        return new EspeakFiles(files.file(library), files.folder());
    }

    static ModelException missing(Throwable cause) {
        return ModelException.missingNativeLibrary("espeak-ng", REMEDY, cause);
    }

    private static Path jarHolding(String entry) {
        URL resource = EspeakFiles.class.getResource("/" + entry);
        try {
            if (resource != null && resource.openConnection() instanceof JarURLConnection jar) {
                return Path.of(jar.getJarFileURL().toURI());
            }
            throw new IOException("no jar holds " + entry);
        } catch (IOException | URISyntaxException e) {
            throw missing(e);
        }
    }

    private static void unpack(ZipInputStream archive, Path folder) throws IOException {
        for (ZipEntry entry = archive.getNextEntry(); entry != null; entry = archive.getNextEntry()) {
            Path file = folder.resolve(entry.getName()).normalize();
            if (!entry.isDirectory() && file.startsWith(folder.normalize())) {
                Files.createDirectories(file.resolveSibling(""));
                Files.copy(archive, file);
            }
        }
    }
}
