package dev.segue.talker.backend.piper;

import dev.segue.kit.ComputeLanes;
import dev.segue.kit.Stage;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageFactory;
import dev.segue.models.ModelStore;
import dev.segue.models.PreparedModel;
import dev.segue.models.onnx.OnnxSession;
import dev.segue.talker.TalkerStage;
import dev.segue.talker.backend.piper.voice.Voice;
import dev.segue.talker.backend.piper.voice.VoiceRecipe;
import dev.segue.talker.phonemes.Espeak;
import dev.segue.talker.phonemes.EspeakFiles;
import dev.segue.talker.planned.PlannedSynthesiser;
import dev.segue.talker.planned.Speaker;
import dev.segue.v1.ExecutionPlan;
import dev.segue.v1.SpeakRequest;
import dev.segue.v1.SpeakResponse;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/** Each speaker of a voice that has several is also named {@code VOICE:SPEAKER}. */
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
        SequencedMap<String, PreparedModel> models = prepareVoices(context, espeak);
        List<Voice> loaded = new ArrayList<>();
        SequencedMap<String, Speaker> speakers = new LinkedHashMap<>();
        models.forEach((name, model) -> {
            Voice voice = Voice.load(model, Espeak.load(espeak), device);
            loaded.add(voice);
            var first = new Speaker(voice, voice.config().defaultSpeaker());
            speakers.put(name, first);
            voice.config().speakers().forEach((speaker, id) -> speakers.put(name + ":" + speaker, first.withId(id)));
            first.warmUp();
        });
        return new TalkerStage(new PlannedSynthesiser(
                speakers,
                ExecutionPlan.newBuilder()
                        .setModel(String.join(", ", models.keySet()))
                        .setRequestedDevice(device)
                        .setObservedDevice(device),
                models.values(),
                new ComputeLanes("talker", context.plan().threads(), context.cores()),
                () -> loaded.forEach(Voice::close)));
    }

    private SequencedMap<String, PreparedModel> prepareVoices(StageContext context, EspeakFiles espeak) {
        SequencedMap<String, PreparedModel> models = new LinkedHashMap<>();
        VoiceSources.of(backend)
                .forEach((name, source) ->
                        models.put(name, store.prepare(source, VoiceRecipe.with(espeak), context::progress)));
        return models;
    }
}
