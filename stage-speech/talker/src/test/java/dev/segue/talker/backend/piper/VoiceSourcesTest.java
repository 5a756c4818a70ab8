package dev.segue.talker.backend.piper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.segue.models.ModelSource;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class VoiceSourcesTest {
    @Test
    void namesAndPathsLeadToFilesWithTheirOwnPins() {
        Map<String, String> pins = Map.of("my voice.onnx.json", "ab");

        assertThat(sources(pins, "de_DE-eva_k-x_low@v1.0.0", "/voices/my voice.onnx"))
                .containsExactly(
                        Map.entry(
                                "de_DE-eva_k-x_low",
                                ModelSource.parse(
                                        "rhasspy/piper-voices/de/de_DE/eva_k/x_low/de_DE-eva_k-x_low.onnx@v1.0.0")),
                        Map.entry("my voice", ModelSource.parse("/voices/my voice.onnx", pins)));
    }

    @Test
    void mistakesAreRefusedWithTheCause() {
        assertThatThrownBy(() -> sources(Map.of(), "alloy")).hasMessageContaining("'alloy' is not a Piper voice");
        assertThatThrownBy(() -> sources(Map.of(), "/a/v.onnx", "/b/v.onnx")).hasMessageContaining("Two voices");
        assertThatThrownBy(() -> sources(Map.of("w.onnx", "ab"), "/a/v.onnx")).hasMessageContaining("pins [w.onnx]");
    }

    private static Map<String, ModelSource> sources(Map<String, String> pins, String... voices) {
        return VoiceSources.of(new PiperBackend(List.of(voices), pins, "cpu"));
    }
}
