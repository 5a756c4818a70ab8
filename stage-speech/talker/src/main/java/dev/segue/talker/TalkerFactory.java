package dev.segue.talker;

import dev.segue.deployment.backend.PiperBackend;
import dev.segue.kit.Stage;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageFactory;
import dev.segue.models.ModelStore;
import dev.segue.models.PreparedModel;
import dev.segue.models.onnx.OnnxSession;
import dev.segue.talker.phonemes.Espeak;
import dev.segue.talker.phonemes.EspeakFiles;
import dev.segue.talker.voice.VoiceRecipe;
import dev.segue.v1.SpeakRequest;
import dev.segue.v1.SpeakResponse;
import java.util.LinkedHashMap;
import java.util.SequencedMap;

/** Makes the talker for a {@link PiperBackend}. */
public final class TalkerFactory implements StageFactory {
    private final ModelStore store;

    public TalkerFactory(ModelStore store) {
        this.store = store;
    }

    @Override
    public void prepare(StageContext context) {
        prepareVoices(context, EspeakFiles.prepare(store));
    }

    @Override
    public Stage<SpeakRequest, SpeakResponse> load(StageContext context) {
        String device = backendOf(context).device();
        OnnxSession.requireDevice(device);
        EspeakFiles espeak = EspeakFiles.prepare(store);
        var voices = new Voices(prepareVoices(context, espeak), Espeak.load(espeak), device);
        return new TalkerStage(voices, new Lanes(context.plan().threads(), context.cores()));
    }

    private SequencedMap<String, PreparedModel> prepareVoices(StageContext context, EspeakFiles espeak) {
        SequencedMap<String, PreparedModel> models = new LinkedHashMap<>();
        VoiceSources.of(backendOf(context))
                .forEach((name, source) ->
                        models.put(name, store.prepare(source, VoiceRecipe.with(espeak), context::progress)));
        return models;
    }

    private static PiperBackend backendOf(StageContext context) {
        return (PiperBackend) context.plan().backend();
    }
}
