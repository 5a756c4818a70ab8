package dev.segue.deployment;

import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;

/** Finds programs as a shell does. */
public final class Executables {
    private Executables() {}

    /** The program at that path, or for a bare name the first one on {@code PATH}. */
    public static Optional<Path> find(String program) {
        return find(program, System.getenv());
    }

    public static Optional<Path> find(String program, Map<String, String> environment) {
        String[] folders = program.contains(File.separator)
                ? new String[] {""}
                : environment.getOrDefault("PATH", "").split(File.pathSeparator, -1);
        return Arrays.stream(folders)
                .map(folder -> folder.isEmpty() ? new File(program) : new File(folder, program))
                .filter(file -> file.isFile() && file.canExecute())
                .map(file -> file.toPath().toAbsolutePath())
                .findFirst();
    }
}
