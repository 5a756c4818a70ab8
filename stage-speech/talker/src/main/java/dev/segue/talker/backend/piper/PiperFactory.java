package dev.segue.talker.backend.piper;

import dev.segue.kit.Stage;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageFactory;
import dev.segue.models.ModelStore;
import dev.segue.models.PreparedModel;
import dev.segue.models.onnx.OnnxSession;
import dev.segue.talker.backend.piper.voice.VoiceRecipe;
import dev.segue.talker.phonemes.Espeak;
import dev.segue.talker.phonemes.EspeakFiles;
import dev.segue.v1.SpeakRequest;
import dev.segue.v1.SpeakResponse;
import java.util.LinkedHashMap;
import java.util.SequencedMap;

record PiperFactory(PiperBackend backend, ModelStore store) implements StageFactory {

    @Override
    public void prepare(StageContext context) {
        prepareVoices(context, EspeakFiles.prepare(store));
    }

    @Override
    public Stage<SpeakRequest, SpeakResponse> load(StageContext context) {
        String device = backend.device();
        OnnxSession.requireDevice(device);
        EspeakFiles espeak = EspeakFiles.prepare(store);
        var voices = new Voices(prepareVoices(context, espeak), Espeak.load(espeak), device);
        return new PiperStage(voices, new Vocoders(context.plan().threads(), context.cores()));
    }

    private SequencedMap<String, PreparedModel> prepareVoices(StageContext context, EspeakFiles espeak) {
        SequencedMap<String, PreparedModel> models = new LinkedHashMap<>();
        VoiceSources.of(backend)
                .forEach((name, source) ->
                        models.put(name, store.prepare(source, VoiceRecipe.with(espeak), context::progress)));
        return models;
    }
}
