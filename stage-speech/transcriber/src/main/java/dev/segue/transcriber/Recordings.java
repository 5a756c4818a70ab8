package dev.segue.transcriber;

import dev.segue.deployment.backend.Limits;
import dev.segue.kit.Call;
import dev.segue.kit.ComputeQueue;
import dev.segue.media.AudioReader;
import dev.segue.media.BadAudioException;
import dev.segue.proto.SegueException;
import dev.segue.v1.Recording;
import dev.segue.v1.RecordingDecoded;
import dev.segue.v1.TranscribeRequest;
import dev.segue.v1.TranscribeResponse;
import dev.segue.v1.TranscribeStart;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Holds each request's recording to the stage's limits, and plays it to a backend a window at a time. Decoding has a
 * thread of its own, so that a bad file is refused at once even while the model is busy.
 */
public final class Recordings implements AutoCloseable {
    /** Goes through a tape. {@code peek} calls {@link Tape#peek} on a thread fit for native code. */
    public interface Listener {
        void listen(Tape tape, Supplier<Optional<Excerpt>> peek);
    }

    private final Limits limits;
    private final int windowSamples;
    private final ComputeQueue decoding = new ComputeQueue("transcriber-decoding");

    public Recordings(Limits limits, int windowSamples) {
        this.limits = limits;
        this.windowSamples = windowSamples;
    }

    /** Takes a call's start, and refuses what is too large before any of it is decoded. */
    public TranscribeStart receive(Call<TranscribeRequest, ?> call) {
        TranscribeRequest request = call.receive();
        if (!request.hasStart()) {
            throw SegueException.invalid("start", "A transcription begins with a start message.");
        }
        check(request.getStart().getRecording());
        return request.getStart();
    }

    /** Tells the caller once the whole recording is known to be sound, and only then lets the listener begin. */
    public void play(Call<?, TranscribeResponse> call, Recording recording, Listener listener) {
        try (AudioReader reader = open(call, recording)) {
            Tape tape = new Tape(reader, windowSamples);
            long length = decoding.run(call, tape::lengthIfShort).orElseGet(() -> measure(call, recording));
            call.send(TranscribeResponse.newBuilder()
                    .setDecoded(RecordingDecoded.newBuilder().setDurationS((double) length / Excerpt.SAMPLE_RATE_HZ))
                    .build());
            listener.listen(tape, () -> decoding.run(call, tape::peek));
        } catch (BadAudioException e) {
            throw refusal(e);
        }
    }

    /** As {@link Tape#after}, for a listener. */
    public List<Excerpt> after(Call<?, ?> call, Tape tape, Excerpt current, int most) {
        return decoding.run(call, () -> tape.after(current, most));
    }

    @Override
    public void close() {
        decoding.close();
    }

    /**
     * Decodes a long recording once just to check and count it. That costs about a hundredth of transcribing it, where
     * keeping its samples would cost 230 MB an hour.
     */
    private long measure(Call<?, ?> call, Recording recording) {
        try (AudioReader reader = open(call, recording)) {
            Supplier<Integer> skipWindow = () -> {
                int skipped = 0;
                for (int read = 1; read > 0 && skipped < windowSamples; skipped += read) {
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

    private AudioReader open(Call<?, ?> call, Recording recording) {
        return decoding.run(call, () -> open(recording, call::isStopped));
    }

    private void check(Recording recording) {
        long bytes = recording.hasPcm()
                ? recording.getPcm().getData().size()
                : recording.getFile().size();
        requireWithin("max_input_bytes", limits.maxInputBytes(), "recording", bytes);
        requireWithin(
                "max_text_bytes",
                limits.maxTextBytes(),
                "transcription prompt",
                recording.getPromptBytes().size());
    }

    private AudioReader open(Recording recording, BooleanSupplier stopped) {
        return recording.hasPcm()
                ? AudioReader.ofPcm(
                        recording.getPcm().getData().asReadOnlyByteBuffer(),
                        recording.getPcm().getSampleRateHz(),
                        Excerpt.SAMPLE_RATE_HZ,
                        limits.maxInputAudioS())
                : AudioReader.ofFile(
                        recording.getFile().asReadOnlyByteBuffer(),
                        Excerpt.SAMPLE_RATE_HZ,
                        limits.maxInputAudioS(),
                        stopped);
    }

    private static SegueException refusal(BadAudioException cause) {
        return cause.reason() == BadAudioException.Reason.TOO_LONG
                ? SegueException.invalid("max_input_audio_s", cause.getMessage() + " (max_input_audio_s).")
                : SegueException.invalid("recording", cause.getMessage() + ".");
    }

    private static void requireWithin(String limit, long maxBytes, String what, long bytes) {
        if (bytes > maxBytes) {
            throw SegueException.invalid(
                    limit,
                    "The " + what + " has " + bytes + " bytes, which exceeds the limit of " + maxBytes + " (" + limit
                            + ").");
        }
    }
}
