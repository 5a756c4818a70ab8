package dev.segue.transcriber.listening;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtSession;
import com.google.protobuf.ByteString;
import dev.segue.media.Pcm16;
import dev.segue.models.onnx.OnnxSession;
import dev.segue.models.onnx.RunControl;
import dev.segue.proto.SegueException;
import dev.segue.transcriber.Excerpt;
import dev.segue.v1.Strip;
import dev.segue.v1.StripHeard;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Silero VAD, on many microphones at once. For one thread. */
final class Silero implements AutoCloseable {
    static final int FRAME_SAMPLES = 512;
    static final int CONTEXT_SAMPLES = 64;

    private static final int INPUT_SAMPLES = CONTEXT_SAMPLES + FRAME_SAMPLES;
    private static final int MAX_FRAMES = 64;

    /** An LSTM's two vectors. */
    private static final int STATE_ROWS = 2;

    private static final int STATE_WIDTH = 128;

    private final OnnxSession session;

    /** One microphone's way through its strip. */
    private static final class Track {
        final float[] samples;
        final int frames;
        final float[] state = new float[STATE_ROWS * STATE_WIDTH];
        final StripHeard.Builder heard = StripHeard.newBuilder();

        Track(Strip strip) {
            int bytes = strip.getPcm().size();
            frames = bytes / Pcm16.BYTES_PER_SAMPLE / FRAME_SAMPLES;
            if (frames < 1
                    || frames > MAX_FRAMES
                    || bytes != (CONTEXT_SAMPLES + frames * FRAME_SAMPLES) * Pcm16.BYTES_PER_SAMPLE) {
                throw SegueException.invalid("pcm", "A strip is 64 samples, and then 1 to 64 frames of 512.");
            }
            samples = Pcm16.decode(strip.getPcm().asReadOnlyByteBuffer());
            if (strip.getState().size() == state.length * Float.BYTES) {
                strip.getState().asReadOnlyByteBuffer().asFloatBuffer().get(state);
            }
        }

        StripHeard result() {
            ByteBuffer bytes = ByteBuffer.allocate(state.length * Float.BYTES);
            bytes.asFloatBuffer().put(state);
            return heard.setState(ByteString.copyFrom(bytes)).build();
        }
    }

    Silero(Path model) {
        session = OnnxSession.openForAnyShape(model, 1, "cpu");
    }

    List<StripHeard> hear(List<Strip> strips) {
        List<Track> tracks = strips.stream().map(Track::new).toList();
        List<Track> live = new ArrayList<>(tracks);
        while (!live.isEmpty()) {
            step(live);
            live.removeIf(track -> track.heard.getSpeechCount() == track.frames);
        }
        return tracks.stream().map(Track::result).toList();
    }

    @Override
    public void close() {
        session.close();
    }

    private void step(List<Track> tracks) {
        FloatBuffer audio = FloatBuffer.allocate(tracks.size() * INPUT_SAMPLES);
        FloatBuffer state = FloatBuffer.allocate(STATE_ROWS * tracks.size() * STATE_WIDTH);
        tracks.forEach(track -> audio.put(track.samples, track.heard.getSpeechCount() * FRAME_SAMPLES, INPUT_SAMPLES));
        for (int row = 0; row < STATE_ROWS; row++) {
            for (Track track : tracks) {
                state.put(track.state, row * STATE_WIDTH, STATE_WIDTH);
            }
        }
        try (OnnxTensor input = OnnxSession.tensor(audio.flip(), tracks.size(), INPUT_SAMPLES);
                OnnxTensor before = OnnxSession.tensor(state.flip(), STATE_ROWS, tracks.size(), STATE_WIDTH);
                OnnxTensor rate = OnnxSession.tensor(LongBuffer.wrap(new long[] {Excerpt.SAMPLE_RATE_HZ}));
                OrtSession.Result result =
                        session.run(Map.of("input", input, "state", before, "sr", rate), new RunControl())) {
            FloatBuffer speech = ((OnnxTensor) result.get(0)).getFloatBuffer();
            FloatBuffer after = ((OnnxTensor) result.get(1)).getFloatBuffer();
            tracks.forEach(track -> track.heard.addSpeech(speech.get()));
            for (int row = 0; row < STATE_ROWS; row++) {
                for (Track track : tracks) {
                    after.get(track.state, row * STATE_WIDTH, STATE_WIDTH);
                }
            }
        }
    }
}
