package dev.segue.talker.backend.kokoro;

import dev.segue.models.ModelException;
import dev.segue.models.ModelSource;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;

/**
 * Where a backend's files come from.
 *
 * @param voices by the name that requests use, which is the file's without .bin
 */
record KokoroSources(ModelSource graph, ModelSource vocabulary, SequencedMap<String, ModelSource> voices) {
    static final String VOICE_SUFFIX = ".bin";

    static KokoroSources of(KokoroBackend backend) {
        Map<String, String> pins = new HashMap<>(backend.model().artifactSha256());
        SequencedMap<String, ModelSource> voices = new LinkedHashMap<>();
        for (String voice : backend.voices()) {
            ModelSource file = ModelSource.parse(
                            voice.endsWith(VOICE_SUFFIX) ? voice : within(backend, "voices/" + voice + VOICE_SUFFIX))
                    .claimPin(pins);
            String name = file.shortName().substring(0, file.shortName().length() - VOICE_SUFFIX.length());
            if (voices.put(name, file) != null) {
                throw ModelException.invalid("Two voices are named %s. Remove or rename one.".formatted(name));
            }
        }
        var sources = new KokoroSources(
                ModelSource.parse(within(backend, "onnx/model.onnx")).claimPin(pins),
                ModelSource.parse(within(backend, "tokenizer.json")).claimPin(pins),
                voices);
        if (!pins.isEmpty()) {
            throw ModelException.invalid(
                    "artifact_sha256 pins %s, but Kokoro's files are model.onnx, tokenizer.json and each voice's NAME.bin."
                            .formatted(pins.keySet()));
        }
        return sources;
    }

    private static String within(KokoroBackend backend, String file) {
        return switch (ModelSource.parse(backend.model().source()).location()) {
            case ModelSource.Local(Path folder) -> folder.resolve(file).toString();
            case ModelSource.Remote remote -> remote.repository() + "/" + file + "@" + remote.revision();
        };
    }
}
