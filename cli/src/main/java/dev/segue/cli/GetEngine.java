package dev.segue.cli;

import dev.segue.deployment.backend.DeviceName;
import dev.segue.launcher.ProgressBars;
import dev.segue.launcher.engine.LlamaBuild;
import dev.segue.launcher.engine.OnnxGpuBuild;
import dev.segue.launcher.engine.Workshop;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "engine", description = "Build or download a native library ahead of time, and print its folder.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class GetEngine implements Callable<Integer> {
    enum Library {
        LLAMA,
        ONNX
    }

    @ParentCommand
    private Segue segue;

    @Parameters(
            paramLabel = "LIBRARY",
            description = "llama for current llama.cpp, or onnx for ONNX Runtime's GPU build.")
    private Library library;

    @Option(
            names = "--device",
            paramLabel = "DEVICE",
            defaultValue = DeviceName.CPU,
            description = "Build for this machine's cpu, cuda or cuda:N. Default: cpu.")
    private String device;

    @Option(
            names = "--portable",
            description = "Build for other machines, as an image does: for every CPU of this kind.")
    private boolean portable;

    @Option(
            names = "--cuda-architectures",
            paramLabel = "N",
            split = ",",
            description = "With --portable, also for these GPUs, such as 89,90.")
    private List<Integer> cudaArchitectures = List.of();

    @Override
    public Integer call() {
        if (!device.matches(DeviceName.PATTERN)
                || (portable ? !device.equalsIgnoreCase(DeviceName.CPU) : !cudaArchitectures.isEmpty())) {
            throw CommandException.badInput(
                    "Give --device cpu, cuda or cuda:N for this machine, or --portable and --cuda-architectures for others.");
        }
        ProgressBars bars = ProgressBars.onStandardError();
        Workshop shop = new Workshop(segue.environment, bars::update, () -> false);
        Path folder;
        try {
            folder = switch (library) {
                case LLAMA ->
                    portable
                            ? LlamaBuild.portable(cudaArchitectures, shop)
                            : LlamaBuild.forThisHost(DeviceName.gpu(device.toLowerCase(Locale.ROOT)), shop);
                case ONNX -> OnnxGpuBuild.get(shop);
            };
        } finally {
            bars.clear();
        }
        segue.out.println(folder);
        return ExitCode.OK;
    }
}
