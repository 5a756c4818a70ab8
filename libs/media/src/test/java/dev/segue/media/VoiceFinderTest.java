package dev.segue.media;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class VoiceFinderTest {
    private static final int RATE = 16_000;
    private static final int FRAME = 512;
    private static final float[] SPEECH = Signals.decode(Signals.file("france.flac"), RATE);
    private static final float[] QUIET = new float[RATE];

    static Stream<Named<float[]>> steadySounds() {
        return SpeechSpanTest.steadySounds(RATE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"france.flac", "france-quiet.wav", "stop.wav"})
    void findsAVoiceAndNothingInTheQuietAroundIt(String name) {
        assertThat(frames(QUIET, Signals.decode(Signals.file(name), RATE), QUIET))
                .matches("\\.{31,}#{3}.*\\.{29,}");
    }

    @ParameterizedTest
    @MethodSource("steadySounds")
    void steadySoundIsNoSpeech(float[] sound) {
        assertThat(frames(sound) + frames(QUIET, sound, QUIET)).doesNotContain("#");
    }

    @ParameterizedTest
    @MethodSource("steadySounds")
    void steadySoundDoesNotProlongSpeech(float[] sound) {
        assertThat(frames(SPEECH, Arrays.copyOf(sound, RATE * 5 / 4)))
                .contains("###")
                .endsWith(".".repeat(16));
    }

    @Test
    void speechOverAFanIsFoundWhereItIs() {
        String found =
                frames(Signals.mix(Signals.decode(Signals.file("fan-5s.wav"), RATE), 1, Signals.join(QUIET, SPEECH)));

        assertThat(found.indexOf('#') * FRAME).isBetween(RATE, RATE * 3 / 2);
        assertThat(found.lastIndexOf('#') * FRAME - SPEECH.length).isBetween(RATE / 2, RATE * 11 / 10);
    }

    private static String frames(float[]... audio) {
        float[] all = Signals.join(audio);
        VoiceFinder finder = new VoiceFinder(RATE);
        return IntStream.range(0, all.length / FRAME)
                .mapToObj(i -> finder.hears(Arrays.copyOfRange(all, i * FRAME, (i + 1) * FRAME)) ? "#" : ".")
                .collect(Collectors.joining());
    }
}
