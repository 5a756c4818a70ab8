package dev.segue.deployment.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostMemoryTest {
    @TempDir
    private Path root;

    @BeforeEach
    void theSystemHasAMebibyte() throws IOException {
        write("proc/meminfo", "MemTotal: 9000 kB\nMemFree: 10 kB\nMemAvailable:    1024 kB\n");
    }

    @Test
    void withoutALimitItIsWhatTheSystemHas() throws IOException {
        write("proc/self/cgroup", "0::/\n");
        write("sys/fs/cgroup/memory.max", "max\n");

        assertThat(HostMemory.availableBytes(root)).hasValue(1 << 20);
    }

    @Test
    void theTightestEnclosingGroupDecidesAndItsFileCacheIsAvailable() throws IOException {
        write("proc/self/cgroup", "0::/pod/container\n");
        write("sys/fs/cgroup/pod/container/memory.max", "9000\n");
        write("sys/fs/cgroup/pod/memory.max", "1000\n");
        write("sys/fs/cgroup/pod/memory.current", "900\n");
        write("sys/fs/cgroup/pod/memory.stat", "anon 200\nfile 700\nshmem 100\ninactive_file 400\nactive_file 200\n");

        assertThat(HostMemory.availableBytes(root)).hasValue(700);
    }

    @Test
    void aVersionOneContainerSeesItsGroupAtTheMount() throws IOException {
        write("proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/abc\n");
        write("sys/fs/cgroup/memory/memory.limit_in_bytes", "1000\n");
        write("sys/fs/cgroup/memory/memory.usage_in_bytes", "500\n");
        write("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 300\n");

        assertThat(HostMemory.availableBytes(root)).hasValue(800);
    }

    private void write(String name, String text) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        Files.writeString(root.resolve(name), text);
    }
}
