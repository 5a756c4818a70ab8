package dev.segue.text.backend.llamaserver;

import dev.segue.relay.EngineException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What llama-server says as it starts: where the model went, and which port it took. No endpoint tells either. */
final class Placement {
    private static final Pattern BUFFER = Pattern.compile("(\\S+) model buffer size = +([0-9.]*[1-9][0-9.]*) MiB");
    private static final Pattern LAYERS = Pattern.compile("offloaded (\\d+)/(\\d+) layers");
    private static final Pattern ENCODER = Pattern.compile("(?:CLIP|mtmd_backends:) using (\\S+) backend");
    private static final Pattern LISTED_DEVICE = Pattern.compile("- (\\S+) *: (.+) \\(\\d+ MiB, \\d+ MiB free\\)");
    private static final Pattern USED_DEVICE = Pattern.compile("using device (\\S+) \\((.+?)\\)(?: \\(.*\\))? - ");
    private static final Pattern LISTENING = Pattern.compile("listening on http://127\\.0\\.0\\.1:(\\d{1,5})");
    private static final Pattern HOST_BUFFER = Pattern.compile("(CPU|AMX|BLAS).*|.*_Host");

    private final Set<String> buffers = new TreeSet<>();
    private final Map<String, String> deviceNames = new HashMap<>();
    private final boolean hasEncoder;
    private @Nullable String partialOffload;
    private @Nullable String encoderDevice;
    private @Nullable Integer port;

    Placement(boolean hasEncoder) {
        this.hasEncoder = hasEncoder;
    }

    /** Reads a line of output. Whatever follows the start is ignored, so nothing that a request logs can count. */
    synchronized void read(String line) {
        if (port != null) {
            return;
        }
        find(BUFFER, line).ifPresent(match -> buffers.add(match.group(1)));
        find(LAYERS, line)
                .ifPresent(match -> partialOffload = match.group(1).equals(match.group(2)) ? null : match.group());
        find(ENCODER, line).ifPresent(match -> encoderDevice = match.group(1));
        find(LISTED_DEVICE, line)
                .or(() -> find(USED_DEVICE, line))
                .ifPresent(match -> deviceNames.put(lower(match.group(1)), match.group(2)));
        find(LISTENING, line).ifPresent(match -> port = Integer.valueOf(match.group(1)));
    }

    /** Known once the model has loaded. */
    synchronized Optional<Integer> port() {
        return Optional.ofNullable(port);
    }

    /** Returns the observed device, if the whole model is where it was asked to be. */
    synchronized String confirm(String device, @Nullable String expectedName) {
        if (buffers.isEmpty()) {
            throw new EngineException("llama-server did not report where it put the model, so device " + device
                    + " cannot be confirmed. Use a build that prints its model buffers at -lv 4.");
        }
        boolean cpu = device.equals("cpu");
        boolean placed = cpu
                ? buffers.stream()
                        .allMatch(buffer -> HOST_BUFFER.matcher(buffer).matches())
                : buffers.stream()
                        .anyMatch(buffer -> lower(buffer).split("_", 2)[0].equals(lower(device)));
        if (!placed) {
            throw misplaced(device, "put the model in " + String.join(" and ", buffers));
        }
        if (!cpu && partialOffload != null) {
            throw misplaced(device, partialOffload + " and left the rest on the CPU");
        }
        if (hasEncoder && encoderDevice == null) {
            throw new EngineException("llama-server did not report where it put the image encoder, so device " + device
                    + " cannot be confirmed. Use a build that prints its backend at -lv 4.");
        }
        if (encoderDevice != null && !encoderDevice.equalsIgnoreCase(device)) {
            throw misplaced(device, "put the image encoder on " + encoderDevice);
        }
        String name = deviceNames.getOrDefault(lower(device), "");
        if (expectedName != null && !lower(name).contains(lower(expectedName))) {
            throw new EngineException("expected_device_name is \"" + expectedName + "\", but llama-server calls "
                    + device + " \"" + name + "\".");
        }
        return cpu || name.isEmpty() ? device : device + " (" + name + ")";
    }

    private static EngineException misplaced(String device, String what) {
        return new EngineException("device is " + device + ", but llama-server " + what
                + ". Use a build for that device, and check it with llama-server --list-devices.");
    }

    private static Optional<Matcher> find(Pattern pattern, String line) {
        return Optional.of(pattern.matcher(line)).filter(Matcher::find);
    }

    private static String lower(String text) {
        return text.toLowerCase(Locale.ROOT);
    }
}
