package dev.segue.models;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/** File operations that are safe when several threads and processes share the store. */
public final class Disk {
    /** File locks belong to the whole process, so its threads take turns here first. One entry for each lock file. */
    private static final Map<Path, ReentrantLock> TURNS = new ConcurrentHashMap<>();

    public interface Work<T> {
        T run() throws IOException;
    }

    private Disk() {}

    /** Runs {@code work} while no other thread or process holds {@code lockFile}. A process that dies lets go. */
    public static <T> T exclusively(Path lockFile, Work<T> work) {
        Path folder = lockFile.resolveSibling("");
        try {
            Path real = Files.createDirectories(folder).toRealPath().resolve(lockFile.getFileName());
            ReentrantLock turn = TURNS.computeIfAbsent(real, _ -> new ReentrantLock());
            turn.lock();
            try (FileChannel channel = FileChannel.open(real, CREATE, WRITE);
                    var _ = channel.lock()) {
                return work.run();
            } finally {
                turn.unlock();
            }
        } catch (IOException e) {
            throw ModelException.storage(folder, e);
        }
    }

    public static void writeAtomically(Path file, byte[] content) {
        Path draft = file.resolveSibling(UUID.randomUUID() + ".tmp");
        try {
            Files.createDirectories(file.resolveSibling(""));
            try {
                Files.write(draft, content);
                Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            throw ModelException.storage(file, e);
        }
    }

    /**
     * Makes sure that a power cut after a rename cannot leave the new name on unwritten data.
     *
     * @return the size of each file under the folder, by its path from there
     */
    public static SortedMap<String, Long> syncFiles(Path folder) throws IOException {
        SortedMap<String, Long> sizes = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                try (FileChannel channel = FileChannel.open(file, WRITE)) {
                    channel.force(true);
                    sizes.put(folder.relativize(file).toString(), channel.size());
                }
            }
        }
        return sizes;
    }

    /** What the folder holds, in order; nothing if it is not there. */
    static List<Path> children(Path folder) {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        } catch (IOException e) {
            throw ModelException.storage(folder, e);
        }
    }

    static long size(Path file) {
        try {
            return Files.size(file);
        } catch (IOException e) {
            throw ModelException.storage(file, e);
        }
    }

    public static void deleteTree(Path root) throws IOException {
        if (Files.exists(root, LinkOption.NOFOLLOW_LINKS)) {
            try (Stream<Path> paths = Files.walk(root)) {
                for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            }
        }
    }
}
