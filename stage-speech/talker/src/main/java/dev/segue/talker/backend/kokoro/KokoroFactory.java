package dev.segue.talker.backend.kokoro;

import dev.segue.kit.ComputeLanes;
import dev.segue.kit.Stage;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageFactory;
import dev.segue.models.ModelStore;
import dev.segue.models.PreparedModel;
import dev.segue.models.onnx.OnnxSession;
import dev.segue.talker.TalkerStage;
import dev.segue.talker.phonemes.Espeak;
import dev.segue.talker.phonemes.EspeakFiles;
import dev.segue.talker.planned.PlannedSynthesiser;
import dev.segue.talker.planned.Speaker;
import dev.segue.v1.ExecutionPlan;
import dev.segue.v1.SpeakRequest;
import dev.segue.v1.SpeakResponse;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Stream;

record KokoroFactory(KokoroBackend backend, ModelStore store) implements StageFactory {
    private record Prepared(
            PreparedModel graphs, Alphabet alphabet, SequencedMap<String, PreparedModel> voices, EspeakFiles espeak) {}

    @Override
    public void prepare(StageContext context) {
        var _ = files(context);
    }

    @Override
    public Stage<SpeakRequest, SpeakResponse> load(StageContext context) {
        String device = backend.device();
        OnnxSession.requireDevice(device);
        Prepared files = files(context);
        // One core can barely keep up with a listener, so all the threads share each window.
        var model = new KokoroModel(files.graphs(), context.plan().threads(), device);
        SequencedMap<String, Speaker> speakers = new LinkedHashMap<>();
        Set<Accent> warm = EnumSet.noneOf(Accent.class);
        files.voices().forEach((name, prepared) -> {
            Accent accent = Accent.ofVoice(name);
            var speaker = new Speaker(
                    new KokoroVoice(
                            model, Timbre.read(prepared), accent, files.alphabet(), Espeak.load(files.espeak())),
                    0);
            speakers.put(name, speaker);
            if (warm.add(accent)) {
                speaker.warmUp();
            }
        });
        return new TalkerStage(new PlannedSynthesiser(
                speakers,
                ExecutionPlan.newBuilder()
                        .setModel(backend.model().source())
                        .setRequestedDevice(device)
                        .setObservedDevice(device),
                Stream.concat(Stream.of(files.graphs()), files.voices().values().stream())
                        .toList(),
                new ComputeLanes("talker", 1, context.cores()),
                model::close));
    }

    private Prepared files(StageContext context) {
        KokoroSources sources = KokoroSources.of(backend);

        // A misspelt voice should not cost the download of the model.
        sources.voices().values().forEach(voice -> store.open(voice).size(voice.shortName()));
        Alphabet alphabet = Alphabet.of(store.open(sources.vocabulary(), context::progress)
                .json(sources.vocabulary().shortName()));
        PreparedModel graphs = store.prepare(sources.graph(), KokoroGraphs.RECIPE, context::progress);
        SequencedMap<String, PreparedModel> voices = new LinkedHashMap<>();
        sources.voices()
                .forEach((name, file) -> voices.put(
                        name,
                        store.prepare(
                                file,
                                Timbre.recipe(graphs, alphabet, context.plan().threads()),
                                context::progress)));
        return new Prepared(graphs, alphabet, voices, EspeakFiles.prepare(store));
    }
}
