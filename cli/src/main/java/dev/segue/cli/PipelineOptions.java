package dev.segue.cli;

import dev.segue.backends.ModelPipeline;
import dev.segue.deployment.backend.DeviceName;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which pipeline a command starts. */
final class PipelineOptions {
    @Option(names = "--config", paramLabel = "FILE", description = "A deploy.yaml. Default: all four built-in stages.")
    private @Nullable Path config;

    @Option(
            names = "--model",
            paramLabel = "MODEL",
            description = "OWNER/NAME:QUANT on Hugging Face, or a GGUF file: the thinker, with its mmproj as vision.")
    private @Nullable String model;

    @Option(
            names = "--device",
            paramLabel = "DEVICE",
            description = "Where the model runs: cpu, cuda or cuda:N. Default: cpu.")
    private @Nullable String device;

    /** Whether any of them is given. */
    boolean isChosen() {
        return config != null || model != null || device != null;
    }

    /** Null for the default pipeline. */
    @Nullable
    Path config(Segue segue) {
        boolean usual = model == null && (device == null || device.equalsIgnoreCase(DeviceName.CPU));
        if (config != null && (model != null || device != null)) {
            throw CommandException.badInput(
                    "A deploy.yaml names its own model and device, so --config goes without --model and --device.");
        }
        return usual
                ? config
                : ModelPipeline.write(model, Objects.requireNonNullElse(device, DeviceName.CPU), segue.environment);
    }
}
