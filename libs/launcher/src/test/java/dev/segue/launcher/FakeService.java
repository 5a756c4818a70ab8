package dev.segue.launcher;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.Notice;
import dev.segue.deployment.child.ChildProcess;
import dev.segue.deployment.process.StageArguments;
import dev.segue.deployment.process.Supervisor;
import dev.segue.talker.backend.piper.PiperBackend;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** Stands in for every program. As a stage, its first voice says how to behave, and its port is its generation. */
public final class FakeService {
    private FakeService() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Supervisor supervisor = Supervisor.of(args);
        if (List.of(args).contains("--stage-id")) {
            stage(StageArguments.parse(args), supervisor);
        } else {
            gateway(supervisor);
        }
        new CountDownLatch(1).await();
    }

    private static void gateway(Supervisor supervisor) throws IOException {
        supervisor.exitWithParent();
        if (System.getenv("FAIL") != null) {
            supervisor.fail(new DeploymentException(System.getenv("FAIL")));
        }
        // It never reads its input, and has a child of its own.
        ChildProcess.builder(List.of("sh", "-c", "sleep 600 & echo grandchild $!; wait"))
                .onLine(line -> {
                    System.out.println(line);
                    System.out.println("roles " + System.getProperty("segue.roles"));
                    supervisor.tell(new Notice.Ready(2, 1));
                })
                .start();
    }

    private static void stage(StageArguments arguments, Supervisor supervisor) throws IOException {
        supervisor.exitWithParent();
        String behaviour = arguments.plan().backend() instanceof PiperBackend piper
                ? piper.voices().getFirst()
                : "serve";
        supervisor.tell(new Notice.Progress(1, 2, "Downloading"));
        switch (behaviour) {
            case "fail" -> supervisor.fail(new DeploymentException("The voice is gated."));
            case "crash" -> throw new IllegalStateException("no such symbol");
            case "hang" -> {
                return;
            }
            default -> Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("drained")));
        }
        supervisor.tell(new Notice.Ready(arguments.generation(), 0));
        if (behaviour.equals("glutton") && arguments.generation() == 1) {
            // dd holds one block while it waits for a reader that never reads.
            new ProcessBuilder("dd", "if=/dev/zero", "bs=" + (400 << 20), "count=1").start();
        }
    }
}
