package dev.segue.talker.backend.piper.voice;

import dev.segue.models.ModelException;
import dev.segue.talker.phonemes.Espeak;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * A voice's .onnx.json file.
 *
 * @param language espeak-ng's name for it; empty for a voice that reads letters rather than phonemes
 * @param ids the model's ids for each sound
 * @param replacements sounds that the voice says as others
 * @param clusters the ids for runs of sounds that the voice takes as one, such as a diphthong
 * @param defaultSpeaker the id of the speaker that the voice's own name stands for
 * @param speakers from a speaker's name to its id; empty for a voice with one speaker
 */
public record VoiceConfig(
        int sampleRateHz,
        String language,
        Map<Character, List<Long>> ids,
        Map<Character, String> replacements,
        Map<String, List<Long>> clusters,
        int defaultSpeaker,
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
        Map<String, List<Long>> clusters = new HashMap<>();
        for (JsonNode parts : json.path("vowel_clusters")) {
            String cluster =
                    String.join("", parts.valueStream().map(JsonNode::asString).toList());
            json.path("phoneme_id_map")
                    .optional(cluster)
                    .ifPresent(list -> clusters.put(
                            cluster, list.valueStream().map(id -> id.asLong(0)).toList()));
        }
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
                Map.copyOf(clusters),
                json.path("default_speaker_id").asInt(0),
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

    /** The longest cluster that starts at this sound, if any does. */
    private Optional<String> clusterAt(String sounds, int index) {
        return clusters.keySet().stream()
                .filter(cluster -> cluster.length() > 1 && sounds.startsWith(cluster, index))
                .max(Comparator.comparingInt(String::length));
    }

    /** What the model is fed for these sounds. {@code firstIds} gets where each sound's begin, and then the end's. */
    List<Long> idsOf(String sounds, int[] firstIds) {
        List<Long> all = new ArrayList<>(idsOf(BEGIN));
        for (int i = 0; i <= sounds.length(); ) {
            Optional<String> cluster = clusterAt(sounds, i);
            int next = i + cluster.map(String::length).orElse(1);
            all.addAll(idsOf(PAD));
            Arrays.fill(firstIds, i, next, all.size());
            all.addAll(cluster.map(clusters::get).orElse(idsOf(i < sounds.length() ? sounds.charAt(i) : END)));
            i = next;
        }
        return all;
    }

    private List<Long> idsOf(char sound) {
        return ids.getOrDefault(sound, List.of());
    }
}
