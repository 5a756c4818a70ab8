package dev.segue.deployment.backend;

import dev.segue.deployment.yaml.Section;
import java.util.Locale;
import java.util.OptionalInt;

/** Reads a {@code device} that is {@code cpu}, {@code cuda} or {@code cuda:N}. */
public final class DeviceName {
    public static final String CPU = "cpu";
    public static final String PATTERN = "(?i)cpu|cuda(:\\d{1,2})?";

    private DeviceName() {}

    public static String read(Section settings) {
        return settings.find("device")
                .map(value -> value.matching(PATTERN, "cpu, cuda or cuda:N").toLowerCase(Locale.ROOT))
                .orElse(CPU);
    }

    /** Empty for the CPU. */
    public static OptionalInt gpu(String device) {
        if (device.equals(CPU)) {
            return OptionalInt.empty();
        }
        return OptionalInt.of(device.contains(":") ? Integer.parseInt(device.substring(device.indexOf(':') + 1)) : 0);
    }
}
