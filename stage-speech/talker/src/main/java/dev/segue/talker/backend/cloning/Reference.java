package dev.segue.talker.backend.cloning;

import com.google.common.primitives.Floats;
import com.google.protobuf.ByteString;
import dev.segue.media.AudioReader;
import dev.segue.media.BadAudioException;
import dev.segue.media.SpeechSpan;
import dev.segue.proto.SegueException;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** The recording of a voice to imitate. */
final class Reference {
    private static final int MIN_SPEECH_S = 3;

    /** Pocket TTS takes no more, and a longer one does not make any model's voice more alike. */
    private static final int MAX_S = 30;

    private Reference() {}

    /** Its samples, or a refusal that says what is wrong with it. */
    static float[] decode(ByteString file, int rateHz, BooleanSupplier stopped) {
        float[] samples;
        try (AudioReader reader = AudioReader.ofFile(file.asReadOnlyByteBuffer(), rateHz, MAX_S, stopped)) {
            samples = Floats.concat(Stream.generate(reader::read)
                    .takeWhile(chunk -> chunk.length > 0)
                    .toArray(float[][]::new));
        } catch (BadAudioException e) {
            throw refusal(
                    e.reason() == BadAudioException.Reason.TOO_LONG
                            ? "is too long"
                            : "cannot be read (" + e.getMessage() + ")");
        }
        SpeechSpan speech = SpeechSpan.find(samples, samples.length, rateHz)
                .filter(SpeechSpan::voiced)
                .orElseThrow(() -> refusal("is silent, or holds only noise"));
        double speechS = (double) (speech.end() - speech.start()) / rateHz;
        if (speechS < MIN_SPEECH_S) {
            throw refusal(
                    String.format(Locale.ROOT, "is too short, with %.1f s of speech", Math.floor(10 * speechS) / 10));
        }
        return samples;
    }

    private static SegueException refusal(String finding) {
        return SegueException.invalid(
                "audio_sample",
                "The recording %s. Give %d to %d s of one person speaking.".formatted(finding, MIN_SPEECH_S, MAX_S));
    }
}
