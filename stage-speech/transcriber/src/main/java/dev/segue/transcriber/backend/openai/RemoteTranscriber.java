package dev.segue.transcriber.backend.openai;

import dev.segue.deployment.backend.Limits;
import dev.segue.kit.Call;
import dev.segue.kit.Stage;
import dev.segue.kit.StageFacts;
import dev.segue.proto.StageMethod;
import dev.segue.relay.EngineClient;
import dev.segue.relay.EngineErrors;
import dev.segue.relay.EngineEvents;
import dev.segue.relay.RemoteApi;
import dev.segue.relay.RemoteServer;
import dev.segue.transcriber.Excerpt;
import dev.segue.transcriber.Recordings;
import dev.segue.transcriber.TapeWarmUp;
import dev.segue.v1.Abilities;
import dev.segue.v1.TranscribeRequest;
import dev.segue.v1.TranscribeResponse;
import dev.segue.v1.TranscribeStart;
import java.time.Duration;
import tools.jackson.databind.JsonNode;

/**
 * Sends a recording to a server a window at a time, cut at pauses. So no upload passes a server's limit, segments come
 * as they are found, and silence, for which models invent words, is never sent.
 */
final class RemoteTranscriber implements Stage<TranscribeRequest, TranscribeResponse> {
    private static final int WINDOW_S = 30;
    private static final int MAX_ANSWER_BYTES = 1 << 20;

    private final RemoteApi api;
    private final EngineClient client;
    private final Recordings recordings;

    RemoteTranscriber(RemoteApi api, EngineClient client, Limits limits) {
        this.api = api;
        this.client = client;
        this.recordings = new Recordings(limits, WINDOW_S * Excerpt.SAMPLE_RATE_HZ);
        TapeWarmUp.run();
    }

    @Override
    public StageMethod<TranscribeRequest, TranscribeResponse> method() {
        return StageMethod.TRANSCRIBE;
    }

    @Override
    public StageFacts facts() {
        return new StageFacts(
                RemoteServer.execution(api).build(),
                Abilities.newBuilder().setModelFingerprint(api.model()).build(),
                0);
    }

    @Override
    public void serve(Call<TranscribeRequest, TranscribeResponse> call) {
        TranscribeStart start = recordings.receive(call);
        recordings.play(call, start.getRecording(), (tape, peek) -> {
            while (tape.hasMore()) {
                peek.get().ifPresent(excerpt -> {
                    TranscriptionForm.segments(ask(call, start, excerpt), start, excerpt)
                            .forEach(found -> call.send(TranscribeResponse.newBuilder()
                                    .setSegment(found)
                                    .build()));
                    tape.advanceTo(excerpt.end());
                });
            }
        });
    }

    @Override
    public void close() {
        client.close();
        recordings.close();
    }

    private JsonNode ask(Call<?, ?> call, TranscribeStart start, Excerpt excerpt) {
        long begunNanos = System.nanoTime();
        try (EngineEvents answer = client.stream(
                TranscriptionForm.request(api.model(), start, excerpt), MAX_ANSWER_BYTES, call, Duration.ZERO)) {
            return answer.next()
                    .filter(json -> json.path("text").isString())
                    .orElseThrow(() -> EngineErrors.malformed("a transcription without its text"));
        } finally {
            call.addComputeNanos(System.nanoTime() - begunNanos);
        }
    }
}
