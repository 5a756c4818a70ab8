package dev.segue.deployment.host;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.LongStream;

/** How much more memory this process and its children can use. File cache counts, since the kernel gives it back. */
public final class HostMemory {
    /** The files of one version of the memory controller. */
    private record Controller(String mount, String limit, String usage, String statPrefix) {}

    private static final Controller V1 =
            new Controller("sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_");
    private static final Controller V2 = new Controller("sys/fs/cgroup", "memory.max", "memory.current", "");

    private HostMemory() {}

    /** Without Linux's accounts this is all physical memory, since other systems' "free" leaves out their cache. */
    public static OptionalLong availableBytes() {
        OptionalLong linux = availableBytes(Path.of("/"));
        return linux.isEmpty() && ManagementFactory.getOperatingSystemMXBean() instanceof OperatingSystemMXBean os
                ? OptionalLong.of(os.getTotalMemorySize())
                : linux;
    }

    /** The least of what the system has and what each enclosing cgroup has left. */
    static OptionalLong availableBytes(Path root) {
        LongStream.Builder bounds = LongStream.builder();
        KernelFiles.field(root.resolve("proc/meminfo"), "MemAvailable:").ifPresent(kib -> bounds.add(kib * 1024));
        for (String membership : KernelFiles.lines(root.resolve("proc/self/cgroup"))) {
            String[] fields = membership.split(":", 3);
            if (fields.length < 3
                    || !(fields[1].isEmpty() || List.of(fields[1].split(",")).contains("memory"))) {
                continue;
            }
            Controller controller = fields[1].isEmpty() ? V2 : V1;
            Path mount = root.resolve(controller.mount());
            // A container may see only its own group, at the mount; walking up reaches that too.
            Path group = mount.resolve("." + fields[2]).normalize();
            for (; group != null && group.startsWith(mount); group = group.getParent()) {
                room(group, controller).ifPresent(bounds::add);
            }
        }
        return bounds.build().min();
    }

    private static OptionalLong room(Path group, Controller controller) {
        OptionalLong limit = KernelFiles.field(group.resolve(controller.limit()), "");
        if (limit.isEmpty()) {
            return limit;
        }
        long usage = KernelFiles.field(group.resolve(controller.usage()), "").orElse(0);
        Path stat = group.resolve("memory.stat");
        long cache = KernelFiles.field(stat, controller.statPrefix() + "inactive_file ")
                        .orElse(0)
                + KernelFiles.field(stat, controller.statPrefix() + "active_file ")
                        .orElse(0);
        return OptionalLong.of(Math.max(0, limit.getAsLong() - Math.max(0, usage - cache)));
    }
}
