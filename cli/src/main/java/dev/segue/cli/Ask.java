package dev.segue.cli;

import dev.segue.client.Reply;
import dev.segue.client.SegueClient;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.VisionBackend;
import dev.segue.deployment.config.DeployFile;
import dev.segue.launcher.Mesh;
import dev.segue.launcher.ProgressBars;
import dev.segue.proto.SegueException;
import dev.segue.v1.End;
import dev.segue.v1.FinishReason;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.GenerateResponse;
import dev.segue.v1.GetStatusResponse;
import dev.segue.v1.ReplicaStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
        name = "ask",
        description =
                "Ask one question of a running mesh, or of one that is started for it. --config, --model and --device always start one.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class Ask implements Callable<Integer> {
    private static final Duration POLL = Duration.ofMillis(250);

    /** Long enough for a first download; a mesh that cannot start exits long before. */
    private static final Duration STARTING_PATIENCE = Duration.ofMinutes(30);

    @ParentCommand
    private Segue segue;

    @Mixin
    private Question question;

    @Option(names = "--json", description = "Print one JSON object when the reply has ended.")
    private boolean json;

    @Mixin
    private ServerOptions server;

    @Mixin
    private PipelineOptions pipeline;

    @Option(names = "--verbose", description = "Show the logs of a mesh that is started for the question.")
    private boolean verbose;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (pipeline.isChosen() && server.isOnCommandLine()) {
            throw CommandException.badInput(
                    "Give --server for a running mesh or --config or --model for a new one, not both.");
        }
        GenerateRequest request = question.toRequest(segue.in);
        try (SpeechFile speech = question.speechFile().map(SpeechFile::create).orElse(null)) {
            if (!pipeline.isChosen() && awaitRunningMesh(request.getModel())) {
                try (SegueClient client = server.client(segue).build()) {
                    answer(client, request, speech);
                }
            } else {
                answerFromOwnMesh(request, speech);
            }
        }
        return ExitCode.OK;
    }

    /** False if no mesh was named and none answers in the usual place, where another program may well be listening. */
    private boolean awaitRunningMesh(String pipelineName) throws InterruptedException {
        GetStatusResponse status;
        try {
            status = server.status(segue);
        } catch (CommandException e) {
            if (e.exitCode() == ExitCode.UNAVAILABLE && server.named(segue).isEmpty()) {
                return false;
            }
            throw e;
        }
        // The gateway would take a slip of the finger for a stock client's model, and use its first pipeline.
        if (!pipelineName.isEmpty() && !status.getPipelinesList().contains(pipelineName)) {
            throw CommandException.badInput(
                    "There is no pipeline '" + pipelineName + "'. There are " + status.getPipelinesList() + ".");
        }
        if (isStarting(status)) {
            segue.err.println("Waiting for the mesh, which is starting...");
        }
        for (long polls = STARTING_PATIENCE.dividedBy(POLL); polls > 0 && isStarting(status); polls--) {
            Thread.sleep(POLL);
            status = server.status(segue);
        }
        return true;
    }

    private boolean isStarting(GetStatusResponse status) {
        return question.roles().stream().map(StageRole::label).anyMatch(role -> {
            List<String> states = status.getStagesList().stream()
                    .filter(replica -> replica.getRole().equals(role))
                    .map(ReplicaStatus::getState)
                    .toList();
            return states.contains("starting") && !states.contains("ready");
        });
    }

    private void answerFromOwnMesh(GenerateRequest request, @Nullable SpeechFile speech) {
        ProgressBars bars = ProgressBars.onStandardError();
        segue.err.println("Starting a mesh for this question. `segue up` keeps one running.");
        Path config = pipeline.config(segue);
        Set<StageRole> roles = EnumSet.copyOf(question.roles());
        // Only that stage can tell whether its model takes the recording itself.
        if (roles.contains(StageRole.TRANSCRIBER)
                && DeployFile.read(config).stages().stream()
                        .anyMatch(stage -> stage.backend() instanceof VisionBackend vision && vision.mayHear())) {
            roles.add(StageRole.VISION);
        }
        String key = UUID.randomUUID().toString();
        Mesh mesh;
        try {
            mesh = Mesh.builder()
                    .config(config)
                    .environment(Map.of("SEGUE_API_KEY", key))
                    .pipeline(request.getModel())
                    .only(roles)
                    .onOutput(verbose ? bars::println : _ -> {})
                    .start();
        } finally {
            bars.clear();
        }
        try (SegueClient client =
                ServerOptions.client(segue, mesh.grpcAddress()).apiKey(key).build()) {
            answer(client, request, speech);
        } finally {
            // After Ctrl-C the mesh should still stop in order, which an interrupted thread would not wait for.
            boolean interrupted = Thread.interrupted();
            mesh.close();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void answer(SegueClient client, GenerateRequest request, @Nullable SpeechFile speech) {
        End end = End.getDefaultInstance();
        try (Reply reply = client.stream(request);
                ReplyPrinter printer = new ReplyPrinter(segue.out, json)) {
            for (GenerateResponse event : reply) {
                printer.print(event);
                end = event.getEnd();
                if (speech != null) {
                    speech.append((event.hasEnd() ? end.getAudio() : event.getAudio()).getPcm());
                }
            }
        }
        if (end.getFinishReason() == FinishReason.FINISH_REASON_ERROR) {
            throw new SegueException(end.getFailure());
        }
        if (end.getFinishReason() == FinishReason.FINISH_REASON_ABORT) {
            throw new CommandException(ExitCode.FAILED, "The reply was aborted.");
        }
        if (speech != null) {
            speech.commit(end.getAudioMetadata());
        }
        if (end.getFinishReason() == FinishReason.FINISH_REASON_LENGTH && !json) {
            segue.err.println("(The reply stopped at its length limit.)");
        }
        if (end.getFinishReason() == FinishReason.FINISH_REASON_CONTENT_FILTER && !json) {
            segue.err.println("(A filter ended the reply.)");
        }
    }
}
