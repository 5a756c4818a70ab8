package dev.segue.talker.backend.piper.voice;

import dev.segue.models.onnx.RunControl;
import dev.segue.talker.planned.Delivery;
import dev.segue.talker.planned.PlannedVoice;
import dev.segue.talker.sound.Tempo;
import java.nio.FloatBuffer;
import java.util.SplittableRandom;

/** A planned utterance: when each sound is made, and the distribution that its frames are drawn from. */
final class Prior implements PlannedVoice.Score {
    /** Any faster and the voice drops sounds, so the rest of the speed comes from a {@link Tempo}. */
    private static final double MAX_VOICE_SPEED = 1.2;

    private final Voice voice;
    private final Delivery delivery;
    private final int samplesPerFrame;
    private final int[] firstIds;
    private final int[] startFrames;
    private final float[] mean;
    private final float[] spread;

    /**
     * {@code mean} and {@code spread} hold a row for each channel and a column for each id; {@code firstIds} gives each
     * sound's first id, and then the id that ends the utterance.
     */
    Prior(
            Voice voice,
            Delivery delivery,
            int vocodedPerFrame,
            int[] firstIds,
            float[] durations,
            float[] mean,
            float[] spread) {
        this.voice = voice;
        this.delivery = delivery;
        this.firstIds = firstIds;
        this.mean = mean;
        this.spread = spread;
        samplesPerFrame = (int) Math.round(vocodedPerFrame * Math.min(1, MAX_VOICE_SPEED / delivery.speed()));
        double voiceSpeed = (double) delivery.speed() * samplesPerFrame / vocodedPerFrame;
        // The model rounds each duration up, so its own length scale gives far less than the speed asked for.
        startFrames = new int[durations.length + 1];
        double elapsed = 0;
        for (int id = 0; id < durations.length; id++) {
            elapsed += durations[id];
            startFrames[id + 1] = (int) Math.round(elapsed / voiceSpeed);
        }
    }

    /** At the voice's own rate, once squeezed. */
    @Override
    public int samplesPerFrame() {
        return samplesPerFrame;
    }

    @Override
    public int frames() {
        return startFrames[startFrames.length - 1];
    }

    @Override
    public int frameOf(int sound) {
        return startFrames[firstIds[sound]];
    }

    @Override
    public PlannedVoice.Block block(int from, int to, RunControl control) {
        Latents latents = voice.latents(this, from, to, control);
        return (start, end, brake) -> voice.vocode(latents, start, end, brake);
    }

    Delivery delivery() {
        return delivery;
    }

    /** Draws frames, a row for each channel. A frame's noise depends on the seed and its place alone. */
    FloatBuffer draw(int from, int to) {
        int ids = startFrames.length - 1;
        int channels = mean.length / ids;
        float[] drawn = new float[channels * (to - from)];
        for (int frame = from, id = 0; frame < to; frame++) {
            while (startFrames[id + 1] <= frame) {
                id++;
            }
            var noise = new SplittableRandom(delivery.part(frame).seed());
            for (int channel = 0; channel < channels; channel++) {
                int at = channel * ids + id;
                drawn[channel * (to - from) + frame - from] = mean[at] + spread[at] * (float) noise.nextGaussian();
            }
        }
        return FloatBuffer.wrap(drawn);
    }
}
