package dev.segue.deployment.host;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;

/** Reads the small text files of /proc and /sys. One that is missing, as on other systems, is empty. */
final class KernelFiles {
    private KernelFiles() {}

    static List<String> lines(Path file) {
        try {
            return Files.readAllLines(file, StandardCharsets.ISO_8859_1);
        } catch (IOException _) {
            return List.of();
        }
    }

    /** The number that follows {@code label} at the start of a line. */
    static OptionalLong field(Path file, String label) {
        for (String line : lines(file)) {
            if (line.startsWith(label)) {
                try {
                    return OptionalLong.of(Long.parseLong(
                            line.substring(label.length()).strip().split(" ", 2)[0]));
                } catch (NumberFormatException _) {
                    return OptionalLong.empty();
                }
            }
        }
        return OptionalLong.empty();
    }
}
