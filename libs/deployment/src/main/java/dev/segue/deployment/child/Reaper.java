package dev.segue.deployment.child;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.segue.deployment.Executables;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Kills this process's children when it dies, however it dies. One small shell reads their pids from a pipe; the kernel
 * closes that pipe with this process, and the shell then kills each child's process group. Unlike a parent-death signal,
 * that reaches a child's own children too, and it works beyond Linux.
 */
final class Reaper {
    private static final String SCRIPT = """
            trap '' INT TERM HUP
            while read -r verb pid; do
              if [ "$verb" = adopt ]; then set -- "$@" "$pid"; continue; fi
              kill -s KILL -- "-$pid"
              for each; do shift; [ "$each" = "$pid" ] || set -- "$@" "$each"; done
            done
            for pid; do kill -s KILL -- "-$pid" || kill -s KILL "$pid"; done
            """;

    /** Both replace themselves with the command, so the pid stays the child's. */
    private static final List<String> APART = Executables.find("setsid")
            .map(setsid -> List.of(setsid.toString()))
            .orElse(List.of("/bin/sh", "-c", "trap '' INT; exec \"$@\"", "sh"));

    private static final Logger LOG = LoggerFactory.getLogger(Reaper.class);
    private static final Set<Long> CHILDREN = new HashSet<>();
    private static @Nullable Process shell;

    private Reaper() {}

    /** The same command, out of Ctrl-C's reach so that its parent can stop things in order, and leading its own group. */
    static List<String> apartFromTerminal(List<String> command) {
        return Stream.concat(APART.stream(), command.stream()).toList();
    }

    /** Starts the shell if it is not running. */
    static synchronized void prepare() throws IOException {
        if (shell == null || !shell.isAlive()) {
            // The script goes by the environment to keep process listings short.
            ProcessBuilder builder = new ProcessBuilder(
                            apartFromTerminal(List.of("/bin/sh", "-c", "eval \"$REAPER\"", "reaper")))
                    .redirectOutput(Redirect.DISCARD)
                    .redirectError(Redirect.DISCARD);
            builder.environment().put("REAPER", SCRIPT);
            shell = builder.start();
            CHILDREN.forEach(pid -> tell("adopt", pid));
        }
    }

    static synchronized void adopt(long pid) {
        CHILDREN.add(pid);
        tell("adopt", pid);
    }

    /** The child has ended: kills what it left in its group, and forgets it. */
    static synchronized void sweep(long pid) {
        CHILDREN.remove(pid);
        tell("sweep", pid);
    }

    private static void tell(String verb, long pid) {
        try {
            if (shell != null) {
                shell.getOutputStream().write((verb + " " + pid + "\n").getBytes(US_ASCII));
                shell.getOutputStream().flush();
            }
        } catch (IOException e) {
            LOG.debug("The reaper has been killed; the next child brings a new one", e);
        }
    }
}
