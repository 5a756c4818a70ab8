package dev.segue.transcriber;

import dev.segue.deployment.Limits;
import dev.segue.media.AudioReader;
import dev.segue.media.BadAudioException;
import dev.segue.proto.SegueException;
import dev.segue.v1.Recording;
import java.util.function.BooleanSupplier;

/** Holds a request's recording to the stage's limits. */
record Recordings(Limits limits) {
    /** Refuses what is too large, before any of it is decoded. */
    void check(Recording recording) {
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

    /** Opens it for reading at Whisper's rate. See {@link #refusal} for what this and the reader throw. */
    AudioReader open(Recording recording, BooleanSupplier stopped) {
        return recording.hasPcm()
                ? AudioReader.ofPcm(
                        recording.getPcm().getData().asReadOnlyByteBuffer(),
                        recording.getPcm().getSampleRateHz(),
                        LogMel.SAMPLE_RATE_HZ,
                        limits.maxInputAudioS())
                : AudioReader.ofFile(
                        recording.getFile().asReadOnlyByteBuffer(),
                        LogMel.SAMPLE_RATE_HZ,
                        limits.maxInputAudioS(),
                        stopped);
    }

    static SegueException refusal(BadAudioException cause) {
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
