package dev.segue.talker.backend.kokoro;

import dev.segue.deployment.ByteSizes;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.BackendType;
import dev.segue.deployment.backend.DeviceName;
import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.backend.OnOnnxRuntime;
import dev.segue.deployment.model.Catalogue;
import dev.segue.deployment.model.ModelSpec;
import dev.segue.deployment.yaml.Section;
import dev.segue.deployment.yaml.Value;
import dev.segue.kit.HostedBackend;
import dev.segue.kit.StageFactory;
import dev.segue.models.ModelStore;
import java.util.List;
import java.util.stream.Stream;

/**
 * Kokoro on ONNX Runtime.
 *
 * @param model a repository or folder with onnx/model.onnx, tokenizer.json and the named voices
 * @param voices each a name such as {@code af_heart}, or the absolute path of a voice's .bin file; the first is the default
 */
public record KokoroBackend(ModelSpec model, List<String> voices, String device)
        implements HostedBackend, OnOnnxRuntime {
    public static final String NAME = "onnx.kokoro.v1";
    public static final String DEFAULT_MODEL = "onnx-community/Kokoro-82M-v1.0-ONNX";

    /** The graph is read a tensor at a time, and a slow passage's latents take ten megabytes. */
    private static final long BASE_HEAP_BYTES = 128 * ByteSizes.MIB;

    /** The dictionaries that give the readings of Chinese or Japanese. */
    private static final long DICTIONARY_BYTES = 160 * ByteSizes.MIB;

    /** ONNX Runtime holds a weight and its packed copy together while it loads. */
    private static final long WEIGHT_BYTES = 2 * 312 * ByteSizes.MIB;

    private static final long WORKING_BYTES = 320 * ByteSizes.MIB;

    /** ONNX Runtime and espeak-ng. */
    private static final long LIBRARY_BYTES = 80 * ByteSizes.MIB;

    public static final class Type extends BackendType {
        public Type() {
            super(NAME, StageRole.TALKER, "model voices artifact_sha256 device");
        }

        @Override
        public Backend read(Section settings, Neighbours neighbours) {
            List<String> voices = settings.list("voices", Type::voice);
            if (voices.isEmpty() && settings.find("voices").isPresent()) {
                throw settings.require("voices").error("voices must hold at least one voice.");
            }
            return new KokoroBackend(
                    ModelSpec.read(settings, DEFAULT_MODEL),
                    voices.isEmpty() ? List.of("af_heart") : voices,
                    DeviceName.read(settings));
        }

        private static String voice(Value voice) {
            return voice.word().endsWith(KokoroSources.VOICE_SUFFIX)
                    ? voice.path().toString()
                    : voice.matching("\\w+", "a voice's name, such as af_heart, or the path of its .bin file");
        }
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public StageRole role() {
        return StageRole.TALKER;
    }

    @Override
    public String summary() {
        return "Kokoro: " + String.join(", ", KokoroSources.of(this).voices().keySet());
    }

    @Override
    public Footprint hostFootprint(Limits limits, Catalogue models) {
        long dictionaries = KokoroSources.of(this).voices().keySet().stream()
                .map(Accent::ofVoice)
                .distinct()
                .filter(Accent::needsDictionary)
                .count();
        return Footprint.ofHeap(BASE_HEAP_BYTES + dictionaries * DICTIONARY_BYTES + limits.bytesInFlight())
                .plus("weights", WEIGHT_BYTES)
                .plus("working memory", WORKING_BYTES)
                .plus("runtime", Footprint.JVM_BYTES + LIBRARY_BYTES);
    }

    @Override
    public void requireFetchable(ModelStore store) {
        KokoroSources sources = KokoroSources.of(this);
        Stream.concat(sources.voices().values().stream(), Stream.of(sources.graph(), sources.vocabulary()))
                .forEach(file -> store.open(file).size(file.shortName()));
    }

    @Override
    public StageFactory factory(ModelStore store) {
        return new KokoroFactory(this, store);
    }
}
