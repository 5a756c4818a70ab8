package dev.segue.talker.backend.piper.voice;

import dev.segue.models.ModelException;
import dev.segue.talker.phonemes.Espeak;
import java.text.Normalizer;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * A voice's .onnx.json file.
 *
 * @param language espeak-ng's name for it; empty for a voice that reads letters rather than phonemes
 * @param ids the model's ids for each sound
 * @param replacements sounds that the voice says as others
 * @param speakers from a speaker's name to its id; empty for a voice with one speaker
 */
public record VoiceConfig(
        int sampleRateHz,
        String language,
        Map<Character, List<Long>> ids,
        Map<Character, String> replacements,
        Map<String, Integer> speakers,
        float noiseScale,
        float lengthScale,
        float durationNoiseScale) {
    static final char PAD = '_';
    static final char BEGIN = '^';
    static final char END = '$';

    static VoiceConfig of(JsonNode json, Object source) {
        String type = json.path("phoneme_type").asString("espeak");
        // Some voices were written with the name of Python's enum, as in "PhonemeType.ESPEAK".
        boolean espeak = type.toLowerCase(Locale.ROOT).endsWith("espeak");
        if (!espeak && !type.toLowerCase(Locale.ROOT).endsWith("text")) {
            throw ModelException.unsupportedArchitecture(
                    source, "phoneme_type " + type, "Piper voices whose phoneme_type is espeak or text");
        }
        Map<Character, List<Long>> ids = new HashMap<>();
        json.path("phoneme_id_map").forEachEntry((sound, list) -> {
            if (sound.length() == 1) {
                ids.put(
                        sound.charAt(0),
                        list.valueStream().map(id -> id.asLong(0)).toList());
            }
        });
        Map<Character, String> replacements = new HashMap<>();
        json.path("phoneme_map").forEachEntry((sound, list) -> {
            if (sound.length() == 1) {
                replacements.put(
                        sound.charAt(0),
                        String.join(
                                "", list.valueStream().map(JsonNode::asString).toList()));
            }
        });
        Map<String, Integer> speakers = new LinkedHashMap<>();
        json.path("speaker_id_map").forEachEntry((name, id) -> speakers.put(name, id.asInt(0)));
        int sampleRateHz = json.path("audio").path("sample_rate").asInt(0);
        if (sampleRateHz <= 0 || !ids.keySet().containsAll(List.of(PAD, BEGIN, END))) {
            throw ModelException.invalid(
                    "The .onnx.json file of %s is not a Piper voice's: it needs audio.sample_rate and phoneme_id_map."
                            .formatted(source));
        }
        JsonNode inference = json.path("inference");
        return new VoiceConfig(
                sampleRateHz,
                espeak ? json.path("espeak").path("voice").asString("en-us") : "",
                Map.copyOf(ids),
                Map.copyOf(replacements),
                speakers.size() > 1 ? Collections.unmodifiableMap(speakers) : Map.of(),
                (float) inference.path("noise_scale").asDouble(0.667),
                (float) inference.path("length_scale").asDouble(1),
                (float) inference.path("noise_w").asDouble(0.8));
    }

    /** The sounds of {@code text}, one char each, less any that the voice does not know. */
    String sounds(Espeak espeak, String text) {
        String raw = language.isEmpty() ? text.toLowerCase(Locale.ROOT) : espeak.phonemes(language, text);
        var sounds = new StringBuilder();
        Normalizer.normalize(raw, Normalizer.Form.NFD)
                .chars()
                .flatMap(c -> replacements
                        .getOrDefault((char) c, String.valueOf((char) c))
                        .chars())
                .filter(c -> ids.containsKey((char) c) && c != PAD && c != BEGIN && c != END)
                .forEach(c -> sounds.append((char) c));
        return sounds.toString();
    }

    List<Long> idsOf(char sound) {
        return ids.getOrDefault(sound, List.of());
    }
}
