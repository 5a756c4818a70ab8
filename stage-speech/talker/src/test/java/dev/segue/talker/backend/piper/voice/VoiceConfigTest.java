package dev.segue.talker.backend.piper.voice;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

final class VoiceConfigTest {
    @Test
    void theLongestClusterOfVowelsIsOneSound() {
        VoiceConfig config = VoiceConfig.of(JsonMapper.shared().readTree("""
{"audio": {"sample_rate": 16000}, "vowel_clusters": [["a", "ɪ"], ["a", "ɪ", "ə"]],
 "phoneme_id_map": {"_": [0], "^": [1], "$": [2], "a": [3], "ɪ": [4], "ə": [5], "aɪ": [6], "aɪə": [7]}}"""), "a voice");
        int[] firstIds = new int[7];

        assertThat(config.idsOf("aɪəaaɪ", firstIds)).containsExactly(1L, 0L, 7L, 0L, 3L, 0L, 6L, 0L, 2L);
        assertThat(firstIds).containsExactly(2, 2, 2, 4, 6, 6, 8);
    }
}
