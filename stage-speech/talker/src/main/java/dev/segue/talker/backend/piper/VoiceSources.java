package dev.segue.talker.backend.piper;

import dev.segue.models.ModelException;
import dev.segue.models.ModelSource;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a backend's voices come from. */
final class VoiceSources {
    private static final String SUFFIX = ".onnx";

    /** LANGUAGE_REGION-NAME-QUALITY, which also spells the voice's folder in Piper's repository. */
    private static final Pattern NAME = Pattern.compile("(([a-z]{2,3})_[A-Z]{2})-([\\p{L}\\w-]+)-([a-z_]+)(@.+)?");

    private VoiceSources() {}

    /** By the name that requests use, which is the file's without .onnx, in the backend's order. */
    static SequencedMap<String, ModelSource> of(PiperBackend backend) {
        SequencedMap<String, ModelSource> sources = new LinkedHashMap<>();
        Map<String, String> unclaimed = new HashMap<>(backend.artifactSha256());
        for (String voice : backend.voices()) {
            String location = Path.of(voice).isAbsolute() ? voice : onHub(voice);
            String file = ModelSource.parse(location).shortName();
            Map<String, String> pins = new HashMap<>(backend.artifactSha256());
            pins.keySet().removeIf(pinned -> !pinned.equals(file) && !pinned.equals(file + ".json"));
            unclaimed.keySet().removeAll(pins.keySet());
            String name = file.endsWith(SUFFIX) ? file.substring(0, file.length() - SUFFIX.length()) : file;
            if (sources.put(name, ModelSource.parse(location, pins)) != null) {
                throw ModelException.invalid("Two voices are named %s. Remove or rename one.".formatted(name));
            }
        }
        if (!unclaimed.isEmpty()) {
            throw ModelException.invalid(
                    "artifact_sha256 pins %s, but a voice's files are NAME.onnx and NAME.onnx.json, for NAME in %s."
                            .formatted(unclaimed.keySet(), sources.keySet()));
        }
        return sources;
    }

    private static String onHub(String voice) {
        Matcher name = NAME.matcher(voice);
        if (!name.matches()) {
            throw ModelException.invalid(
                    "'%s' is not a Piper voice. Give a name such as en_US-ljspeech-medium, or the path of an .onnx file."
                            .formatted(voice));
        }
        String folder = String.join("/", name.group(2), name.group(1), name.group(3), name.group(4));
        String revision = name.group(5) == null ? "" : name.group(5);
        return "rhasspy/piper-voices/" + folder + "/" + voice.substring(0, name.end(4)) + SUFFIX + revision;
    }
}
