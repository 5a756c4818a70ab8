package dev.segue.deployment.host;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** A process's resident size, mapped files included. It is 0 for a process that is gone. */
public final class ResidentMemory {
    private static final boolean HAS_PROC = Files.exists(Path.of("/proc/self/status"));

    private ResidentMemory() {}

    public static long bytes(long pid) {
        return HAS_PROC ? status(pid, "VmRSS:") : fromPs(pid);
    }

    /** The most since the process began; where the system does not keep that, the size now. */
    public static long peakBytes(long pid) {
        return HAS_PROC ? status(pid, "VmHWM:") : fromPs(pid);
    }

    private static long status(long pid, String label) {
        return 1024
                * KernelFiles.field(Path.of("/proc/" + pid + "/status"), label).orElse(0);
    }

    private static long fromPs(long pid) {
        try (InputStream output = new ProcessBuilder("ps", "-o", "rss=", "-p", Long.toString(pid))
                .redirectErrorStream(true)
                .start()
                .getInputStream()) {
            return 1024 * Long.parseLong(new String(output.readNBytes(64), StandardCharsets.US_ASCII).strip());
        } catch (IOException | NumberFormatException _) {
            return 0;
        }
    }
}
