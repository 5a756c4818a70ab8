package dev.segue.talker.planned;

import dev.segue.kit.Call;
import dev.segue.kit.ComputeLanes;
import dev.segue.kit.StageFacts;
import dev.segue.models.PreparedModel;
import dev.segue.models.onnx.RunControl;
import dev.segue.talker.Synthesiser;
import dev.segue.v1.Abilities;
import dev.segue.v1.ExecutionPlan;
import dev.segue.v1.Phrase;
import java.util.Collection;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Speaks with loaded voices, earliest deadline first. */
public final class PlannedSynthesiser implements Synthesiser {
    private final SequencedMap<String, Speaker> speakers;
    private final ComputeLanes lanes;
    private final Runnable unload;
    private final StageFacts facts;

    /**
     * @param speakers by the names that requests use, the default first
     * @param execution names the model and its device
     * @param models all that the samples depend on
     * @param unload frees the voices
     */
    public PlannedSynthesiser(
            SequencedMap<String, Speaker> speakers,
            ExecutionPlan.Builder execution,
            Collection<PreparedModel> models,
            ComputeLanes lanes,
            Runnable unload) {
        this.speakers = speakers;
        this.lanes = lanes;
        this.unload = unload;
        execution.setModelRevision(models.stream()
                .map(PreparedModel::revision)
                .filter(revision -> !revision.isEmpty())
                .distinct()
                .collect(Collectors.joining(", ")));
        models.forEach(model -> execution.putAllModelHashes(model.sourceSha256()));
        Abilities.Builder abilities = Abilities.newBuilder()
                .setModelFingerprint(
                        models.stream().map(PreparedModel::fingerprint).collect(Collectors.joining("+")))
                .setResumes(true)
                .setTimesWords(true)
                .addAllVoices(speakers.keySet());
        speakers.forEach((name, speaker) ->
                abilities.putVoiceLanguages(name, speaker.voice().language()));
        facts = new StageFacts(execution.build(), abilities.build(), 0);
    }

    @Override
    public StageFacts facts() {
        return facts;
    }

    @Override
    public Reading begin(Call<?, ?> call, Manner manner) {
        Speaker speaker = Objects.requireNonNull(speakers.get(manner.voice()));
        var delivery = new Delivery(speaker.id(), manner.speed(), manner.seed());
        var control = new RunControl();
        var compute = new PhraseSpeech.Compute() {
            @Override
            public <T> T run(Supplier<T> work) {
                return lanes.run(call, work);
            }
        };
        Call.Subscription brake = call.onStop(control::terminate);
        return new Reading() {
            @Override
            public Spoken say(Phrase phrase) {
                return PhraseSpeech.plan(speaker, delivery, phrase, compute, control);
            }

            @Override
            public void close() {
                brake.close();
            }
        };
    }

    @Override
    public void close() {
        lanes.close();
        unload.run();
    }
}
