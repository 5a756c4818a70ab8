package dev.segue.deployment.host;

import static dev.segue.deployment.ByteSizes.MIB;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.Executables;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** This host's NVIDIA GPUs, as {@code nvidia-smi} reports them. Asking it takes no memory on any of them. */
public final class Gpus {
    /** One device. Its compute capability is such as {@code 9.0}. */
    public record Gpu(String name, String computeCapability, long totalBytes, long freeBytes) {}

    /** For a stage's environment: CUDA then counts devices as {@code nvidia-smi} does, and not fastest first. */
    public static final Map<String, String> ORDER = Map.of("CUDA_DEVICE_ORDER", "PCI_BUS_ID");

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Map<String, String> environment;

    public Gpus(Map<String, String> environment) {
        this.environment = environment;
    }

    /** The ledger's pool for a device. */
    public static String pool(int device) {
        return device == 0 ? "gpu_ram" : "gpu_ram:" + device;
    }

    /**
     * The one that CUDA knows by this number, under {@code CUDA_VISIBLE_DEVICES}.
     *
     * @throws DeploymentException if there is none
     */
    public Gpu get(int device) {
        List<List<String>> all;
        try {
            all = query("--query-gpu=index,uuid,memory.total,memory.free,compute_cap,name");
        } catch (IOException e) {
            throw missing(device, e.getMessage());
        }
        List<List<String>> visible = Optional.ofNullable(environment.get("CUDA_VISIBLE_DEVICES"))
                .map(names -> Pattern.compile(",")
                        .splitAsStream(names)
                        .map(String::strip)
                        .flatMap(name -> all.stream().filter(row -> isCalled(name, row)))
                        .toList())
                .orElse(all);
        if (device >= visible.size()) {
            throw missing(device, "nvidia-smi lists %d, of which %d are visible".formatted(all.size(), visible.size()));
        }
        List<String> row = visible.get(device);
        if (!(row.get(2) + row.get(3)).matches("\\d+")) {
            throw missing(device, "nvidia-smi does not give its memory");
        }
        return new Gpu(row.get(5), row.get(4), Long.parseLong(row.get(2)) * MIB, Long.parseLong(row.get(3)) * MIB);
    }

    /** What a process holds on them all. Empty if the driver does not say, as in some containers. */
    public OptionalLong heldBy(long pid) {
        try {
            return query("--query-compute-apps=pid,used_memory").stream()
                    .filter(row -> row.getFirst().equals(Long.toString(pid))
                            && row.getLast().matches("\\d+"))
                    .mapToLong(row -> Long.parseLong(row.getLast()) * MIB)
                    .reduce(Long::sum);
        } catch (IOException _) {
            return OptionalLong.empty();
        }
    }

    private static boolean isCalled(String name, List<String> row) {
        return row.getFirst().equals(name)
                || (name.startsWith("GPU-") && row.get(1).startsWith(name));
    }

    private List<List<String>> query(String what) throws IOException {
        Path program = Executables.find("nvidia-smi", environment)
                .orElseThrow(() -> new IOException("nvidia-smi is not on the PATH"));
        Process process = new ProcessBuilder(program.toString(), what, "--format=csv,noheader,nounits")
                .redirectErrorStream(true)
                .start();
        try {
            // Its few lines fit the pipe, so it can end before they are read.
            if (!process.waitFor(PATIENCE)) {
                throw new IOException("nvidia-smi does not answer");
            }
            String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
            if (process.exitValue() != 0) {
                throw new IOException(
                        "nvidia-smi says: " + output.lines().findFirst().orElse("nothing"));
            }
            return output.lines().map(line -> List.of(line.split(", *", 6))).toList();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("the wait for nvidia-smi was interrupted", e);
        } finally {
            process.destroyForcibly();
        }
    }

    private static DeploymentException missing(int device, @Nullable String why) {
        return new DeploymentException(
                ("There is no device cuda:%d (%s), and Segue does not fall back to the CPU. Install NVIDIA's"
                                + " driver, give a container its GPU, or set device: cpu.")
                        .formatted(device, why));
    }
}
