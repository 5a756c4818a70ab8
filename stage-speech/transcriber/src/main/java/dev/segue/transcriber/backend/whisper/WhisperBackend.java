package dev.segue.transcriber.backend.whisper;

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
import dev.segue.models.ModelStore;
import dev.segue.transcriber.listening.ListeningStage;

/** A Whisper checkpoint on ONNX Runtime. */
public record WhisperBackend(ModelSpec model, String device) implements HostedBackend, OnOnnxRuntime {
    public static final String NAME = "onnx.whisper.v1";

    public static final class Type extends BackendType {
        public Type() {
            super(NAME, StageRole.TRANSCRIBER, "model artifact_sha256 device");
        }

        @Override
        public Backend read(Section settings, Neighbours neighbours) {
            return new WhisperBackend(ModelSpec.read(settings, "openai/whisper-base"), DeviceName.read(settings));
        }
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public StageRole role() {
        return StageRole.TRANSCRIBER;
    }

    @Override
    public String summary() {
        return model.source();
    }

    @Override
    public Footprint hostFootprint(Limits limits, Catalogue models) {
        return WhisperSizing.of(limits, models.checkpoint(model)).plus("listening", ListeningStage.BYTES);
    }

    @Override
    public StageFactory factory(ModelStore store) {
        return ListeningStage.around(new WhisperFactory(this, store), store);
    }
}
