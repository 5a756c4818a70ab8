package dev.segue.transcriber.backend.whisper;

import dev.segue.kit.Call;
import dev.segue.kit.ComputeLanes;
import dev.segue.kit.Cores;
import dev.segue.kit.Stage;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageFacts;
import dev.segue.models.PreparedModel;
import dev.segue.proto.StageMethod;
import dev.segue.transcriber.Excerpt;
import dev.segue.transcriber.Recordings;
import dev.segue.v1.Abilities;
import dev.segue.v1.ExecutionPlan;
import dev.segue.v1.SegmentFound;
import dev.segue.v1.TranscribeRequest;
import dev.segue.v1.TranscribeResponse;
import dev.segue.v1.TranscribeStart;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * Serves Whisper. All work is cut into jobs of one window, so a long recording holds up a short one by an encoding at most.
 */
final class WhisperStage implements Stage<TranscribeRequest, TranscribeResponse> {
    private final WhisperConfig config;
    private final WhisperVocabulary vocabulary;
    private final WhisperModel model;
    private final Recogniser recogniser;
    private final Recordings recordings;
    private final StageFacts facts;

    private final ComputeLanes inference;

    WhisperStage(StageContext context, WhisperBackend backend, PreparedModel files) {
        config =
                WhisperConfig.of(files.json(WhisperConfig.FILE), backend.model().source());
        int lanes = WhisperSizing.lanes(WhisperSizing.cacheBytes(
                config.decoderLayers(), (long) config.audioPositions() + config.textPositions(), config.width()));
        // The lanes take turns at the model, so they need no cores of their own.
        inference = new ComputeLanes("transcriber-inference", lanes, new Cores(lanes));
        vocabulary = VocabularyFile.read(config, files.file(WhisperRecipe.VOCABULARY));
        model = new WhisperModel(files, config, context.plan().threads(), backend.device());
        recogniser = new Recogniser(model, config, vocabulary);
        recordings =
                new Recordings(context.plan().limits(), config.audioPositions() * WhisperModel.SAMPLES_PER_POSITION);
        facts = new StageFacts(
                ExecutionPlan.newBuilder()
                        .setModel(backend.model().source())
                        .setModelRevision(files.revision())
                        .putAllModelHashes(files.sourceSha256())
                        .setRequestedDevice(backend.device())
                        .setObservedDevice(backend.device()) // A session opens on that device or not at all.
                        .build(),
                Abilities.newBuilder()
                        .setModelFingerprint(files.fingerprint())
                        .setTakesDrafts(true)
                        .build(),
                0);
        WhisperWarmUp.recognition(model, config, vocabulary);
    }

    @Override
    public void serve(Call<TranscribeRequest, TranscribeResponse> call) {
        TranscribeStart start = recordings.receive(call);
        Hints hints = Hints.of(start, config, vocabulary);
        Consumer<SegmentFound> send = segment ->
                call.send(TranscribeResponse.newBuilder().setSegment(segment).build());
        try (var windows = new Lookahead(
                        (excerpt, known, control) ->
                                inference.run(call, () -> recogniser.recognise(excerpt, known, control)),
                        model::wake);
                Call.Subscription _ = call.onStop(windows::terminate)) {
            recordings.play(call, start.getRecording(), (tape, peek) -> {
                BiFunction<Excerpt, Hints, Heard> hear = (excerpt, known) ->
                        windows.recognise(excerpt, known, () -> recordings.after(call, tape, excerpt, spareLanes()));
                new Transcription(tape, hints, vocabulary, hear, send).run(peek);
            });
        }
    }

    /** One is for the window that is asked for, and one is left for whoever comes next. */
    private int spareLanes() {
        return Math.max(0, inference.idle() - 2);
    }

    @Override
    public StageMethod<TranscribeRequest, TranscribeResponse> method() {
        return StageMethod.TRANSCRIBE;
    }

    @Override
    public StageFacts facts() {
        return facts;
    }

    @Override
    public Map<String, Long> counters() {
        return Map.of("windows", recogniser.windows(), "shared_steps", model.sharedSteps());
    }

    @Override
    public void close() {
        recordings.close();
        inference.close();
        model.close();
    }
}
