package dev.segue.launcher;

import static dev.segue.deployment.ByteSizes.MIB;

import dev.segue.deployment.Notice;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.child.ChildProcess;
import dev.segue.deployment.plan.GatewaySettings;
import dev.segue.deployment.plan.GatewaySizing;
import dev.segue.deployment.plan.StagePlan;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * How to run one of Segue's services. Every JVM flag that Segue sets is here.
 *
 * @param environment variables to set beside those that are inherited
 */
public record Jvm(List<String> command, Map<String, String> environment) {
    /** No collector threads to compete with the models, and the least native memory. */
    private static final List<String> SMALL_HEAP = List.of(
            "-XX:+UseSerialGC",
            // The heap starts small and shrinks again, so its maximum is paid for only under load.
            "-Xms48m",
            "-Xmn24m",
            "-XX:MinHeapFreeRatio=20",
            "-XX:MaxHeapFreeRatio=40",
            // Compiling code that runs only at the start took a third of its time. Hot loops are compiled as soon as
            // ever.
            "-XX:Tier3InvocationThreshold=1000",
            "-XX:Tier3MinInvocationThreshold=500",
            "-XX:Tier3CompileThreshold=6000",
            "-XX:Tier4InvocationThreshold=50000",
            "-XX:Tier4MinInvocationThreshold=6000",
            "-XX:Tier4CompileThreshold=150000");

    /** A GPU's mesh passes on arrays of many megabytes. G1 frees those one by one, where the other stops to compact. */
    private static final List<String> LARGE_HEAP = List.of(
            "-XX:+UseG1GC",
            "-Xms512m",
            "-XX:MaxGCPauseMillis=10",
            "-XX:ParallelGCThreads=4",
            // It also has cores to spare for compiling, while its GPU waits for any code that is still interpreted.
            "-XX:CompileThresholdScaling=0.25");

    private static final long LARGE_HEAP_BYTES = 1200 * MIB;

    private static final List<String> FLAGS = List.of(
            "-XX:+UseCompactObjectHeaders",
            // Returns what the compiler and the model loaders have freed.
            "-XX:TrimNativeHeapInterval=5000",
            "-XX:-UsePerfData",
            // A clean death is replaced at once; a JVM that limps on is not.
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:+DisplayVMOutputToStderr",
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow",
            "-Djava.awt.headless=true",
            "-Dstdout.encoding=UTF-8",
            "-Dstderr.encoding=UTF-8");

    /** For a plan that was made without a budget. */
    private static final long FALLBACK_HEAP_BYTES = 512 * MIB;

    public Jvm {
        command = List.copyOf(command);
        environment = Map.copyOf(environment);
    }

    public static Jvm gateway(GatewaySettings settings, List<String> arguments) {
        return gateway(Install.current(), settings, List.of(), arguments);
    }

    /** First gets any library that the stage needs, which may mean a build of several minutes. */
    public static Jvm stage(StagePlan stage, List<String> arguments, Consumer<Notice.Progress> progress) {
        return stage(Install.current().providing(stage, progress, () -> false), stage, arguments);
    }

    static Jvm gateway(Install install, GatewaySettings settings, List<String> properties, List<String> arguments) {
        return of(install, Service.GATEWAY, GatewaySizing.heapBytes(settings), properties, arguments, Map.of());
    }

    static Jvm stage(Install install, StagePlan stage, List<String> arguments) {
        long heapBytes = stage.heapBytes() > 0 ? stage.heapBytes() : FALLBACK_HEAP_BYTES;
        Map<String, String> variables = new HashMap<>(stage.backend().environment());
        variables.keySet().removeIf(name -> !install.variable(name).isEmpty());
        // OpenMP's spinning is worth a quarter of a thinker's speed, and in any other stage only takes its cores.
        if (stage.role() != StageRole.THINKER) {
            variables.put("OMP_WAIT_POLICY", "passive");
        }
        return of(install, Service.running(stage.backend()), heapBytes, List.of(), arguments, variables);
    }

    /** What every service's command starts with, and so also the command that builds its cache. */
    static List<String> baseCommand(Install install) {
        return baseCommand(install, SMALL_HEAP);
    }

    private static List<String> baseCommand(Install install, List<String> collector) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(collector);
        command.addAll(FLAGS);
        Pattern.compile("\\S+")
                .matcher(install.variable("SEGUE_JAVA_OPTS"))
                .results()
                .forEach(option -> command.add(option.group()));
        return command;
    }

    private static Jvm of(
            Install install,
            Service service,
            long heapBytes,
            List<String> properties,
            List<String> arguments,
            Map<String, String> variables) {
        boolean large = heapBytes >= LARGE_HEAP_BYTES && Runtime.getRuntime().availableProcessors() >= 4;
        List<String> command = baseCommand(install, large ? LARGE_HEAP : SMALL_HEAP);
        // Before the user's options, so that theirs wins.
        command.add(1, "-Xmx" + heapBytes / MIB + "m");
        command.addAll(AotCache.of(install, service)
                .map(AotCache::flags)
                .orElse(List.of(AotCache.absence("it is turned off"))));
        command.addAll(properties);
        command.addAll(List.of("-jar", install.jar(service).toString()));
        command.addAll(arguments);
        return new Jvm(command, environment(install, variables));
    }

    private static Map<String, String> environment(Install install, Map<String, String> variables) {
        Map<String, String> environment = new HashMap<>(install.extraEnvironment());
        environment.putAll(variables);
        if (install.variable("MALLOC_ARENA_MAX").isEmpty()) {
            // glibc otherwise keeps up to eight heaps a core, and each holds on to what was freed in it.
            environment.put("MALLOC_ARENA_MAX", "2");
        }

        // ONNX Runtime otherwise reports its use to its makers.
        environment.put("ORT_DISABLE_TELEMETRY", "1");

        return environment;
    }

    ChildProcess.Builder child() {
        return ChildProcess.builder(command).environment(environment);
    }
}
