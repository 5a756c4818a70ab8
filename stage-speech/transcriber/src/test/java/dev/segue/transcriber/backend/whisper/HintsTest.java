package dev.segue.transcriber.backend.whisper;

import static dev.segue.transcriber.backend.whisper.Fixtures.LETTERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.segue.proto.SegueException;
import dev.segue.v1.Recording;
import dev.segue.v1.TranscribeStart;
import org.junit.jupiter.api.Test;

class HintsTest {
    @Test
    void aLanguageMayBeALocaleOrLeftOut() {
        assertThat(hints(true, "FR-ca", "").language()).contains("fr");
        assertThat(hints(true, "", "").language()).isEmpty();
        assertThat(hints(false, "", "").language()).contains("en");
    }

    @Test
    void aLanguageThatTheModelLacksIsRefused() {
        assertThatExceptionOfType(SegueException.class)
                .isThrownBy(() -> hints(true, "klingon", ""))
                .withMessageContaining("'klingon'");
        assertThatExceptionOfType(SegueException.class)
                .isThrownBy(() -> hints(false, "fr", ""))
                .withMessageContaining("only English");
    }

    @Test
    void aPromptIsPlainTextAndALongOneKeepsItsEnd() {
        assertThat(hints(true, "", "<|fr|>").prompt()).isEqualTo(Fixtures.tokens(" <|fr|>"));
        assertThat(hints(true, "", "a".repeat(1_000_000) + "z").prompt())
                .hasSize(223)
                .endsWith((int) 'z');
    }

    private static Hints hints(boolean multilingual, String language, String prompt) {
        return Hints.of(
                TranscribeStart.newBuilder()
                        .setRecording(
                                Recording.newBuilder().setLanguage(language).setPrompt(prompt))
                        .build(),
                RecogniserTest.config(512, multilingual),
                LETTERS);
    }
}
