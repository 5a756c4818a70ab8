package dev.segue.transcriber;

import dev.segue.media.AudioFormat;
import dev.segue.media.AudioReader;
import dev.segue.media.Pcm16;
import dev.segue.models.onnx.RunControl;
import dev.segue.transcriber.Acoustics.Decoder;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/** Takes each path once before the stage is ready, so that the first caller does not wait for libraries or the JIT. */
final class TranscriberWarmUp {
    private static final int FILE_RATE_HZ = 24_000;
    private static final int LENGTH_S = 3;

    /** A second's window starts the thread pools and touches every weight, at a tenth of a real window's cost. */
    private static final int POSITIONS = 50;

    private TranscriberWarmUp() {}

    /** Loads FFmpeg, and finds the speech in a file. */
    static void decoding() {
        byte[] file = AudioFormat.WAV.encode(Pcm16.encode(syllables(FILE_RATE_HZ)), FILE_RATE_HZ);
        try (AudioReader reader =
                AudioReader.ofFile(ByteBuffer.wrap(file), LogMel.SAMPLE_RATE_HZ, LENGTH_S, () -> false)) {
            new Tape(reader, 2 * LENGTH_S * LogMel.SAMPLE_RATE_HZ).peek();
        }
    }

    /** Runs both graphs, and a few steps of the search. */
    static void recognition(Acoustics acoustics, WhisperConfig config, WhisperVocabulary vocabulary) {
        try (Decoder decoder = acoustics.listen(syllables(LogMel.SAMPLE_RATE_HZ), POSITIONS, new RunControl())) {
            new GreedySearch(config, vocabulary).run(decoder, new Hints(Optional.empty(), List.of(), false), 0, true);
        }
    }

    /** A sawtooth that swells and fades four times a second. */
    private static float[] syllables(int rateHz) {
        float[] samples = new float[LENGTH_S * rateHz];
        for (int i = 0; i < samples.length; i++) {
            double timeS = (double) i / rateHz;
            samples[i] = (float) ((150 * timeS % 1 - 0.5) * Math.max(0, Math.sin(8 * Math.PI * timeS)));
        }
        return samples;
    }
}
