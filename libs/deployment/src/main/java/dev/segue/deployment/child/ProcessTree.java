package dev.segue.deployment.child;

import dev.segue.deployment.host.ResidentMemory;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A process and the descendants that it has been seen to have. They are remembered, because once their parent dies
 * nothing else leads to them. A handle knows its process's start time, so a pid that is used again is never mistaken.
 */
public final class ProcessTree {
    private final ProcessHandle root;
    private final Set<ProcessHandle> members = ConcurrentHashMap.newKeySet();

    public ProcessTree(ProcessHandle root) {
        this.root = root;
        members.add(root);
    }

    public void discover() {
        members.removeIf(ProcessTree::hasEnded);
        if (root.isAlive()) {
            root.descendants().forEach(members::add);
        }
    }

    public long residentBytes() {
        discover();
        return members.stream()
                .mapToLong(member -> ResidentMemory.bytes(member.pid()))
                .sum();
    }

    /** Of the members that are known and alive. */
    public long cpuNanos() {
        return members.stream().mapToLong(ProcessTree::cpuNanos).sum();
    }

    public static long cpuNanos(ProcessHandle process) {
        return process.info().totalCpuDuration().map(Duration::toNanos).orElse(0L);
    }

    public void kill() {
        discover();
        // The root first, so that it cannot see its children die and exit as if all were well.
        root.destroyForcibly();
        members.forEach(ProcessHandle::destroyForcibly);
    }

    public boolean isGone() {
        return members.stream().allMatch(ProcessTree::hasEnded);
    }

    public boolean isSuspended() {
        return status(root).contains("\nState:\tT");
    }

    /** An orphan stays a zombie where nothing reaps it, as in many containers. With its last thread gone it holds no memory. */
    private static boolean hasEnded(ProcessHandle process) {
        String status = status(process);
        return !process.isAlive() || (status.contains("\nState:\tZ") && status.contains("\nThreads:\t1\n"));
    }

    private static String status(ProcessHandle process) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid() + "/status"), StandardCharsets.ISO_8859_1);
        } catch (IOException _) {
            return "";
        }
    }
}
