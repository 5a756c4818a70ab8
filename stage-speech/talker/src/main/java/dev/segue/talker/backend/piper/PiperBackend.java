package dev.segue.talker.backend.piper;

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
import dev.segue.kit.HostedBackend;
import dev.segue.kit.StageFactory;
import dev.segue.models.Checkpoint;
import dev.segue.models.ModelSource;
import dev.segue.models.ModelStore;
import java.util.List;
import java.util.Map;

/**
 * Piper voices on ONNX Runtime.
 *
 * @param voices each a name such as {@code en_US-ljspeech-medium}, which {@code name@revision} pins, or the absolute path
 *     of a voice's .onnx file; the first is the default
 * @param artifactSha256 from a source file's name to the SHA-256 that it must have
 */
public record PiperBackend(List<String> voices, Map<String, String> artifactSha256, String device)
        implements HostedBackend, OnOnnxRuntime {
    public static final String NAME = "onnx.piper.v1";

    public static final class Type extends BackendType {
        public Type() {
            super(NAME, StageRole.TALKER, "voices artifact_sha256 device");
        }

        @Override
        public Backend read(Section settings, Neighbours neighbours) {
            List<String> voices = settings.list("voices", voice -> ModelSpec.source(voice, "[\\w-]+", ".onnx"));
            if (voices.isEmpty() && settings.find("voices").isPresent()) {
                throw settings.require("voices").error("voices must hold at least one voice.");
            }
            return new PiperBackend(
                    voices.isEmpty() ? List.of("en_US-ljspeech-medium") : voices,
                    ModelSpec.pins(settings),
                    DeviceName.read(settings));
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
        return String.join(", ", voices);
    }

    @Override
    public Footprint hostFootprint(Limits limits, Catalogue models) {
        return PiperSizing.of(this, limits);
    }

    @Override
    public void requireFetchable(ModelStore store) {
        for (ModelSource voice : VoiceSources.of(this).values()) {
            Checkpoint files = store.open(voice);
            List.of(voice.shortName(), voice.shortName() + ".json").forEach(files::size);
        }
    }

    @Override
    public StageFactory factory(ModelStore store) {
        return new PiperFactory(this, store);
    }
}
