package dev.segue.transcriber;

import dev.segue.deployment.backend.WhisperBackend;
import dev.segue.kit.Call;
import dev.segue.kit.ComputeQueue;
import dev.segue.kit.Stage;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageFacts;
import dev.segue.media.AudioReader;
import dev.segue.media.BadAudioException;
import dev.segue.models.PreparedModel;
import dev.segue.models.onnx.RunControl;
import dev.segue.proto.SegueException;
import dev.segue.proto.StageMethod;
import dev.segue.v1.Abilities;
import dev.segue.v1.ExecutionPlan;
import dev.segue.v1.Recording;
import dev.segue.v1.RecordingDecoded;
import dev.segue.v1.TranscribeRequest;
import dev.segue.v1.TranscribeResponse;
import dev.segue.v1.TranscribeStart;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Serves Whisper. All work is cut into jobs of one window, so a long recording holds up a short one by a window at most.
 * Decoding has a thread of its own, so that a bad file is refused at once even while the model is busy.
 */
final class TranscriberStage implements Stage<TranscribeRequest, TranscribeResponse> {
    private final WhisperConfig config;
    private final WhisperVocabulary vocabulary;
    private final WhisperModel model;
    private final Recogniser recogniser;
    private final Recordings recordings;
    private final StageFacts facts;
    private final ComputeQueue decoding = new ComputeQueue("transcriber-decoding");
    private final ComputeQueue inference = new ComputeQueue("transcriber-inference");

    TranscriberStage(StageContext context, WhisperBackend backend, PreparedModel files) {
        config =
                WhisperConfig.of(files.json(WhisperConfig.FILE), backend.model().source());
        vocabulary = VocabularyFile.read(config, files.file(WhisperRecipe.VOCABULARY));
        model = new WhisperModel(files, config, context.plan().threads(), backend.device());
        recogniser = new Recogniser(model, config, vocabulary);
        recordings = new Recordings(context.plan().limits());
        facts = new StageFacts(
                ExecutionPlan.newBuilder()
                        .setModel(backend.model().source())
                        .setModelRevision(files.revision())
                        .putAllModelHashes(files.sourceSha256())
                        .setRequestedDevice(backend.device())
                        .setObservedDevice(backend.device()) // A session opens on that device or not at all.
                        .build(),
                Abilities.newBuilder().setModelFingerprint(files.fingerprint()).build(),
                0);
        TranscriberWarmUp.recognition(model, config, vocabulary);
    }

    @Override
    public void serve(Call<TranscribeRequest, TranscribeResponse> call) {
        TranscribeRequest request = call.receive();
        if (!request.hasStart()) {
            throw SegueException.invalid("start", "A transcription begins with a start message.");
        }
        TranscribeStart start = request.getStart();
        Recording recording = start.getRecording();
        recordings.check(recording);
        Hints hints = Hints.of(start, config, vocabulary);
        RunControl control = new RunControl();
        try (Call.Subscription _ = call.onStop(control::terminate);
                AudioReader reader = open(call, recording)) {
            Tape tape = new Tape(reader, windowSamples());
            long length = decoding.run(call, tape::lengthIfShort).orElseGet(() -> measure(call, recording));
            call.send(TranscribeResponse.newBuilder()
                    .setDecoded(RecordingDecoded.newBuilder().setDurationS((double) length / LogMel.SAMPLE_RATE_HZ))
                    .build());
            new Transcription(
                            tape,
                            hints,
                            vocabulary,
                            (excerpt, known) ->
                                    inference.run(call, () -> recogniser.recognise(excerpt, known, control)),
                            segment -> call.send(TranscribeResponse.newBuilder()
                                    .setSegment(segment)
                                    .build()))
                    .run(() -> decoding.run(call, tape::peek));
        } catch (BadAudioException e) {
            throw Recordings.refusal(e);
        }
    }

    private AudioReader open(Call<?, ?> call, Recording recording) {
        return decoding.run(call, () -> recordings.open(recording, call::isStopped));
    }

    /**
     * Decodes a long recording once just to check and count it. That costs about a hundredth of transcribing it, where
     * keeping its samples would cost 230 MB an hour.
     */
    private long measure(Call<?, ?> call, Recording recording) {
        try (AudioReader reader = open(call, recording)) {
            Supplier<Integer> skipWindow = () -> {
                int skipped = 0;
                for (int read = 1; read > 0 && skipped < windowSamples(); skipped += read) {
                    call.throwIfStopped();
                    read = reader.read().length;
                }
                return skipped;
            };
            long length = 0;
            for (int skipped = 1; skipped > 0; length += skipped) {
                skipped = decoding.run(call, skipWindow);
            }
            return length;
        }
    }

    private int windowSamples() {
        return config.audioPositions() * WhisperModel.SAMPLES_PER_POSITION;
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
        return Map.of("windows", recogniser.windows(), "window_fallbacks", recogniser.fallbacks());
    }

    @Override
    public void close() {
        decoding.close();
        inference.close();
        model.close();
    }
}
