package dev.segue.launcher;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.segue.deployment.Executables;
import dev.segue.deployment.child.ChildProcess;
import dev.segue.deployment.process.StartupCache;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * One service's JDK AOT cache: its classes, parsed, verified and linked.
 *
 * <p>A JVM that has no cache lists the classes it loads, which costs it next to nothing, and the cache is built from that
 * list later, by a JVM that loads no model. The JDK's own training run is not used, because it must exit before anything
 * can be built. A list is enough as soon as its service is ready; on exit the JVM adds which call sites it linked, and
 * that finished list makes a better cache, which replaces the first.
 *
 * <p>Files are named {@code SERVICE-PLACE-KEY...}. The place stands for the install, and the key for the JDK, the jars and
 * the flags, so a stale cache is never offered.
 */
final class AotCache {
    /** How often a build is asked whether to go on. */
    static final Duration POLL = Duration.ofMillis(250);

    private static final String OURS = "[a-z0-9]+-\\p{XDigit}{8}-\\p{XDigit}{16}\\..*";
    private static final String CACHE = ".aot";

    /** A cache is about 70 MB and a list 1 MB. These leave room for a few installs to share the folder. */
    private static final int MAX_CACHES = 24;

    private static final int MAX_OTHER_FILES = 64;

    enum Outcome {
        BUILT,
        GAVE_WAY,
        NOTHING_TO_DO
    }

    private final Install install;
    private final Path folder;
    private final Path jar;
    private final String family;
    private final String stem;

    private AotCache(Install install, Service service, Path folder) {
        this.install = install;
        this.folder = folder;
        this.jar = install.jar(service);
        this.family = service.name() + "-" + digest(List.of(jar.toString()), 8) + "-";
        List<String> key = new ArrayList<>(Jvm.baseCommand(install));
        key.addAll(List.of(Runtime.version().toString(), install.variable("JAVA_TOOL_OPTIONS")));
        // In whole seconds, as the JVM itself checks them and as archives and images keep them.
        list(jar.resolveSibling(""), ".*\\.jar")
                .map(each -> each.getName() + " " + each.length() + " " + each.lastModified() / 1000)
                .sorted()
                .forEach(key::add);
        this.stem = family + digest(key, 16);
    }

    /** Empty if {@code SEGUE_AOT_CACHE} is {@code off}, or the user's own options see to class sharing. */
    static Optional<AotCache> of(Install install, Service service) {
        String setting = install.variable("SEGUE_AOT_CACHE");
        String options = install.variable("SEGUE_JAVA_OPTS") + " " + install.variable("JAVA_TOOL_OPTIONS") + " "
                + install.variable("JDK_JAVA_OPTIONS");
        if (setting.equalsIgnoreCase("off") || options.matches("(?s).*(-Xshare|AOT|SharedArchive|agent).*")) {
            return Optional.empty();
        }
        Path folder = setting.isEmpty()
                ? StartupCache.defaultFolder(install.environment())
                : Path.of(setting).toAbsolutePath();
        return Optional.of(new AotCache(install, service, folder));
    }

    static String absence(String why) {
        return "-D" + StartupCache.ABSENCE_PROPERTY + "=" + why;
    }

    Path file() {
        return folder.resolve(stem + CACHE);
    }

    /** The flags that make a JVM load the cache, or else record what the cache needs. */
    List<String> flags() {
        if (Files.isRegularFile(file())) {
            // Without the checksum, a damaged cache crashes the JVM.
            return List.of(
                    "-XX:AOTCache=" + file(),
                    "-XX:+VerifySharedSpaces",
                    "-D" + StartupCache.CACHE_PROPERTY + "=" + file());
        }
        if (!isWritable()) {
            return List.of(absence("none can be written in " + folder));
        }
        boolean stale = list(folder, family + ".*\\.aot").findAny().isPresent();
        prune();
        Path recording = scratch("");
        return List.of(
                "-XX:DumpLoadedClassList=" + recording,
                "-D" + StartupCache.RECORDING_PROPERTY + "=" + recording,
                absence(stale ? "the last one is stale, since the JDK, jars or flags changed" : "there is none yet"));
    }

    /** Whether there is neither a cache nor a finished recording, and one could be written. */
    boolean needsTraining() {
        return !Files.exists(file()) && bestList().filter(ClassList::finished).isEmpty() && isWritable();
    }

    boolean canImprove() {
        return improvement().isPresent();
    }

    /**
     * Builds the cache at the lowest priority, if what has been recorded would improve it.
     *
     * @param mayGoOn asked every {@link #POLL}; if it says no, the build is killed and can be tried again
     * @throws IOException if the build fails, in which case the recordings are dropped
     */
    Outcome build(BooleanSupplier mayGoOn) throws IOException, InterruptedException {
        Optional<ClassList> best = improvement();
        if (best.isEmpty()) {
            return Outcome.NOTHING_TO_DO;
        }
        Path classes = scratch(".list");
        Path partial = scratch(".part");
        try {
            Files.writeString(classes, best.get().text(), ISO_8859_1);
            ChildProcess dump = ChildProcess.builder(dumpCommand(classes, partial))
                    .environment(install.extraEnvironment())
                    .start();
            try {
                do {
                    if (!mayGoOn.getAsBoolean()) {
                        return Outcome.GAVE_WAY;
                    }
                    Thread.sleep(POLL);
                } while (dump.isAlive());
                int status = dump.onExit().join();
                if (status != 0) {
                    recordings().forEach(File::delete);
                    throw new IOException("the JVM exited with status " + status + ": "
                            + dump.recentOutput().lines().reduce("", (_, last) -> last));
                }
            } finally {
                dump.stop(Duration.ZERO);
            }
            Files.move(partial, file(), StandardCopyOption.ATOMIC_MOVE);
            if (best.get().finished()) {
                recordings().forEach(File::delete);
            }
            prune();
            return Outcome.BUILT;
        } finally {
            Files.deleteIfExists(classes);
            Files.deleteIfExists(partial);
        }
    }

    private boolean isWritable() {
        boolean exists = folder.toFile().mkdirs() || Files.isDirectory(folder);
        // The JVM reads a % in a recording's name as a pattern.
        return exists && Files.isWritable(folder) && !folder.toString().contains("%");
    }

    private List<String> dumpCommand(Path classes, Path output) {
        List<String> command = new ArrayList<>();
        Executables.find("nice").ifPresent(nice -> command.addAll(List.of(nice.toString(), "-n", "19")));
        command.addAll(Jvm.baseCommand(install));
        command.addAll(List.of("-Xmx512m", "-Xshare:dump", "-XX:+AOTClassLinking"));
        command.addAll(List.of("-XX:SharedClassListFile=" + classes, "-XX:SharedArchiveFile=" + output));
        command.addAll(List.of("-cp", jar.toString()));
        return command;
    }

    private record ClassList(String text, boolean finished) {
        /** Its JVM may be writing still, or have been killed in mid-line. */
        static ClassList read(File file) {
            try {
                String text = Files.readString(file.toPath(), ISO_8859_1);
                return new ClassList(text.substring(0, text.lastIndexOf('\n') + 1), text.contains("\n@cp "));
            } catch (IOException _) {
                return new ClassList("", false);
            }
        }
    }

    private Optional<ClassList> improvement() {
        return bestList().filter(list -> list.finished() || !Files.exists(file()));
    }

    private Optional<ClassList> bestList() {
        return recordings()
                .map(ClassList::read)
                .filter(list -> !list.text().isEmpty())
                .max(Comparator.comparing(ClassList::finished)
                        .thenComparingInt(list -> list.text().length()));
    }

    private Stream<File> recordings() {
        return list(folder, stem + "\\..*\\" + StartupCache.USABLE_SUFFIX);
    }

    private Path scratch(String suffix) {
        return folder.resolve(stem + "." + UUID.randomUUID() + suffix);
    }

    /** Deletes what this service's earlier builds left, and the oldest files beyond the folder's bounds. */
    private void prune() {
        list(folder, family + ".*")
                .filter(file -> !file.getName().startsWith(stem))
                .forEach(File::delete);
        for (boolean caches : List.of(true, false)) {
            list(folder, OURS)
                    .filter(file -> file.getName().endsWith(CACHE) == caches)
                    .map(file -> Map.entry(file, file.lastModified()))
                    .sorted(Map.Entry.<File, Long>comparingByValue().reversed())
                    .skip(caches ? MAX_CACHES : MAX_OTHER_FILES)
                    .forEach(oldest -> oldest.getKey().delete());
        }
    }

    private static Stream<File> list(Path folder, String nameRegex) {
        File[] files = folder.toFile().listFiles((_, name) -> name.matches(nameRegex));
        return files == null ? Stream.empty() : Arrays.stream(files);
    }

    private static String digest(List<String> parts, int digits) {
        return UUID.nameUUIDFromBytes(String.join("\n", parts).getBytes(UTF_8))
                .toString()
                .replace("-", "")
                .substring(0, digits);
    }
}
