package dev.segue.launcher;

import dev.segue.deployment.Notice;
import dev.segue.deployment.child.ChildProcess;
import dev.segue.deployment.plan.GatewaySettings;
import dev.segue.deployment.plan.ModelPair;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.deployment.process.Handover;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One supervised service process, with its notices told apart from its log lines. */
final class Worker {
    /** The lines of output that go into a message about an exit that the process did not explain. */
    private static final int QUOTED_LINES = 5;

    private final CompletableFuture<Notice.Ready> ready = new CompletableFuture<>();
    private final ChildProcess process;
    private volatile @Nullable String failure;

    Worker(ChildProcess.Builder builder, Consumer<Notice.Progress> progress, Consumer<String> log) throws IOException {
        process = builder.onLine(line -> {
                    Optional<Notice> notice = Notice.parse(line);
                    if (notice.isEmpty()) {
                        log.accept(line);
                        return;
                    }
                    switch (notice.get()) {
                        case Notice.Progress step -> progress.accept(step);
                        case Notice.Ready ports -> ready.complete(ports);
                        case Notice.Failed(String message) -> failure = message;
                    }
                })
                .start();
    }

    /** A stage's process. It gets its plan from here, so editing deploy.yaml cannot change what it runs. */
    static Worker ofStage(
            Install install,
            StagePlan stage,
            GatewaySettings settings,
            List<String> options,
            Consumer<Notice.Progress> progress,
            Consumer<String> log)
            throws IOException {
        List<String> arguments =
                new ArrayList<>(List.of("--stage-id", Integer.toString(stage.stageId()), "--supervised"));
        arguments.addAll(options);
        ChildProcess.Builder child = Jvm.stage(install, stage, arguments)
                .child()
                .input(new Handover(stage, settings, ModelPair.NONE).toLine() + "\n");
        return new Worker(child, progress, log);
    }

    ChildProcess process() {
        return process;
    }

    /** Never completes if the process ends first. */
    CompletableFuture<Notice.Ready> ready() {
        return ready;
    }

    /** Completes when the process has ended, with the best explanation there is. */
    CompletableFuture<String> ended() {
        return process.onExit().thenApply(this::explain);
    }

    private String explain(int status) {
        String said = failure;
        if (said != null) {
            return said;
        }
        if (status > 128) {
            return "its process was ended by signal " + (status - 128);
        }
        String exit = "its process exited with status " + status;
        if (ready.isDone()) {
            return exit;
        }
        List<String> lines = process.recentOutput()
                .lines()
                .filter(line -> !line.startsWith(Notice.PREFIX) && !line.startsWith("\tat "))
                .toList();
        return exit
                + lines.stream()
                        .skip(Math.max(0, lines.size() - QUOTED_LINES))
                        .map(line -> "\n  " + line)
                        .collect(Collectors.joining());
    }
}
