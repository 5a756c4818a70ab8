package dev.segue.media;

/**
 * Finds speech in live mono audio by its pitch, with no model.
 *
 * <p>Sound above the background counts as speech while there is a voice in it, and for a moment after, as consonants must.
 * Not thread-safe.
 */
public final class VoiceFinder {
    /** How long after a voice other sound is still speech, as the end of "sixths" is. */
    private static final int CONSONANT_MS = 450;

    /** For this long after a voice, the next one is taken on less evidence. */
    private static final int SAME_TURN_MS = 1000;

    /** Fewer loud windows in a row than this are a chance peak of the noise. */
    private static final int MIN_SOUND_WINDOWS = 3;

    private static final double MIN_EXCESS_DB = 8;

    private final int samplesPerS;
    private final Spectrum spectrum;
    private final NoiseFloor floor = new NoiseFloor();
    private final PitchTracker pitch = new PitchTracker();
    private final float[] window;
    private int filled;
    private int loudWindows;
    private long sinceVoice = Integer.MAX_VALUE;

    /** The rate must be a multiple of 100 Hz, and 8 kHz or more. */
    public VoiceFinder(int sampleRateHz) {
        samplesPerS = sampleRateHz;
        spectrum = new Spectrum(sampleRateHz);
        window = new float[spectrum.windowSamples()];
    }

    /** Takes the next samples, and says whether there is speech in them. */
    public boolean hears(float[] samples) {
        boolean speech = false;
        for (float sample : samples) {
            window[filled++] = sample;
            if (filled == window.length) {
                speech |= listen();
                filled -= spectrum.hopSamples();
                System.arraycopy(window, spectrum.hopSamples(), window, 0, filled);
            }
        }
        return speech;
    }

    private boolean listen() {
        sinceVoice += spectrum.hopSamples();
        spectrum.analyse(window, 0);
        if (floor.excessDb(spectrum.bandsDb()) < MIN_EXCESS_DB) {
            loudWindows = 0;
            pitch.interrupt();
            return false;
        }
        if (pitch.hearsVoice(spectrum.magnitudes(), heardVoiceWithin(SAME_TURN_MS))) {
            sinceVoice = 0;
        }
        return ++loudWindows >= MIN_SOUND_WINDOWS && heardVoiceWithin(CONSONANT_MS);
    }

    private boolean heardVoiceWithin(int ms) {
        return sinceVoice * 1000 <= (long) ms * samplesPerS;
    }
}
