package dev.segue.talker.backend.kokoro;

import dev.segue.models.onnx.RunControl;
import dev.segue.talker.Synthesiser;
import dev.segue.talker.phonemes.Espeak;
import dev.segue.talker.phonemes.Pronunciation;
import dev.segue.talker.planned.Delivery;
import dev.segue.talker.planned.PlannedVoice;
import dev.segue.talker.sound.Tempo;

record KokoroVoice(KokoroModel model, Timbre timbre, Accent accent, Alphabet alphabet, Espeak espeak)
        implements PlannedVoice {
    /** The model needs a third of real time or more, so a window can be only a little longer than the one that is playing. */
    private static final Windows WINDOWS = new Windows(20, 1.5, 96, 96, 2);

    /** Beyond these the voice drones or slurs, so the rest of the speed comes from {@link Tempo}. */
    private static final float MIN_VOICE_SPEED = 0.6f;

    private static final float MAX_VOICE_SPEED = 1.4f;

    /** The model makes each sound this much before the time that it gives it. This and the next two are frames at speed 1. */
    private static final int EARLY = 4;

    /** Of the third of a second before the first sound's time, no more is made than this. */
    private static final int LEAD = 12;

    /** This much of the half second after the last sound is not made. */
    private static final int DROPPED_TAIL = 16;

    @Override
    public int sampleRateHz() {
        return Synthesiser.RATE_HZ;
    }

    @Override
    public String language() {
        return accent.tag();
    }

    @Override
    public Windows windows() {
        return WINDOWS;
    }

    @Override
    public String sampleText() {
        return accent.sampleText();
    }

    @Override
    public String sounds(String text) {
        return alphabet.known(accent.sounds(espeak, text)).strip();
    }

    @Override
    public Score plan(String sounds, Delivery delivery, RunControl control) {
        float speed = Math.clamp(delivery.speed(), MIN_VOICE_SPEED, MAX_VOICE_SPEED);
        String said = sounds.substring(0, Math.min(sounds.length(), Timbre.MAX_SOUNDS));
        KokoroModel.Layout layout = model.new Layout(timbre, alphabet.idsOf(said), speed, delivery, control);
        int[] starts = layout.starts();
        int origin = Math.max(0, starts[1] - Math.round(LEAD / speed));
        // Only a closing mark is sure to be followed by silence.
        boolean closed = !said.isEmpty() && Pronunciation.isPunctuation(said.charAt(said.length() - 1));
        int end = Math.max(
                starts[starts.length - 1] - (closed ? Math.round(DROPPED_TAIL / speed) : 0),
                starts[Math.max(1, said.length() - 1)] + 1);
        int samplesPerFrame = Math.round(KokoroModel.SAMPLES_PER_FRAME * speed / delivery.speed());
        return new Score() {
            @Override
            public int frames() {
                return end - origin;
            }

            @Override
            public int samplesPerFrame() {
                return samplesPerFrame;
            }

            @Override
            public int frameOf(int sound) {
                return Math.clamp(
                        starts[Math.min(sound, said.length()) + 1] - Math.round(EARLY / speed) - origin, 0, frames());
            }

            @Override
            public Block block(int blockFrom, int blockTo, RunControl unused) {
                return (from, to, brake) -> Tempo.to(
                        (to - from) * samplesPerFrame,
                        layout.vocode(origin + from, origin + to, brake),
                        sampleRateHz());
            }
        };
    }
}
