package dev.segue.launcher;

import dev.segue.talker.backend.piper.PiperBackend;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lays out an install in which every program is {@link FakeService}. */
final class FakeInstall {
    static final Service TALKER = Service.running(new PiperBackend(List.of(), Map.of(), "cpu"));

    private FakeInstall() {}

    static void layOut(Path root, Service... services) throws IOException {
        List<Path> classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(Path::of)
                .toList();
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, FakeService.class.getName());
        for (Service service : services) {
            Path folder = Files.createDirectories(root.resolve("lib").resolve(service.program()));
            List<Path> libraries = classPath.stream()
                    .filter(entry -> entry.getFileName().toString().matches("(segue|jackson|slf4j).*\\.jar"))
                    .toList();
            for (Path library : libraries) {
                Files.copy(library, folder.resolve(copyOf(library)));
            }
            manifest.getMainAttributes()
                    .put(
                            Attributes.Name.CLASS_PATH,
                            libraries.stream().map(FakeInstall::copyOf).collect(Collectors.joining(" ")));
            try (JarOutputStream jar = new JarOutputStream(
                    Files.newOutputStream(folder.resolve("segue-" + service.program() + ".jar")), manifest)) {
                for (Path classes :
                        classPath.stream().filter(Files::isDirectory).toList()) {
                    add(classes, jar);
                }
            }
        }
    }

    /** A stage's own jar is among the libraries, and its name is taken by the fake. */
    private static String copyOf(Path library) {
        return "real-" + library.getFileName();
    }

    private static void add(Path classes, JarOutputStream jar) throws IOException {
        try (Stream<Path> files = Files.walk(classes)) {
            for (Path file :
                    files.filter(each -> each.toString().endsWith(".class")).toList()) {
                jar.putNextEntry(new JarEntry(classes.relativize(file).toString()));
                Files.copy(file, jar);
            }
        }
    }
}
