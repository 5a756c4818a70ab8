package dev.segue.cli;

import dev.segue.launcher.Jvm;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Hands over to a service. A JVM cannot replace itself, so the {@code segue} script names a file, this writes the command
 * there, and the script runs it in its own place once this JVM has exited: the service keeps the pid and gets the signals.
 */
final class Exec {
    static final String FILE_PROPERTY = "segue.handover";

    private Exec() {}

    /** {@code input} is one line of ASCII for its standard input, and may be empty. */
    static int replaceWith(Jvm service, String input) throws IOException {
        String file = System.getProperty(FILE_PROPERTY);
        if (file == null) {
            return runAsChild(service, input);
        }
        List<String> words = new ArrayList<>(List.of(input));
        service.environment().forEach((name, value) -> words.add(name + "=" + value));
        words.add("--");
        words.addAll(service.command());
        // The arguments go back in the encoding in which they came.
        Charset encoding = Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8"));
        Files.write(Path.of(file), (String.join("\0", words) + "\0").getBytes(encoding));
        return ExitCode.OK;
    }

    /** For {@code java -jar} without the script. */
    private static int runAsChild(Jvm service, String input) throws IOException {
        ProcessBuilder builder =
                new ProcessBuilder(service.command()).inheritIO().redirectInput(ProcessBuilder.Redirect.PIPE);
        builder.environment().putAll(service.environment());
        Process child = builder.start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            child.destroy();
            child.onExit().join();
        }));
        try (Writer stdin = child.outputWriter()) {
            stdin.write(input + "\n");
        }
        return child.onExit().join().exitValue();
    }
}
