package dev.segue.talker.backend.piper;

import dev.segue.kit.StageFacts;
import dev.segue.media.Resampler;
import dev.segue.models.PreparedModel;
import dev.segue.models.onnx.RunControl;
import dev.segue.proto.SegueException;
import dev.segue.talker.backend.piper.voice.Delivery;
import dev.segue.talker.backend.piper.voice.Loudness;
import dev.segue.talker.backend.piper.voice.Voice;
import dev.segue.talker.phonemes.Espeak;
import dev.segue.v1.Abilities;
import dev.segue.v1.ExecutionPlan;
import dev.segue.v1.Phrase;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** A replica's voices, loaded and warm. Each speaker of a voice that has several is also named {@code VOICE:SPEAKER}. */
final class Voices implements AutoCloseable {
    private final List<Voice> loaded = new ArrayList<>();
    private final SequencedMap<String, Speaker> speakers = new LinkedHashMap<>();
    private final StageFacts facts;

    /** The first of {@code models} is the default. */
    Voices(SequencedMap<String, PreparedModel> models, Espeak espeak, String device) {
        models.forEach((name, model) -> {
            Voice voice = Voice.load(model, espeak, device);
            loaded.add(voice);
            var resampler = new Resampler(voice.config().sampleRateHz(), PhraseSpeech.RATE_HZ);
            var first = new Speaker(voice, voice.config().defaultSpeaker(), resampler);
            speakers.put(name, first);
            voice.config()
                    .speakers()
                    .forEach((speaker, id) -> speakers.put(name + ":" + speaker, new Speaker(voice, id, resampler)));
            warmUp(first);
        });
        facts = describe(models, speakers, device);
    }

    /** An empty name means the default. */
    Speaker named(String name) {
        Speaker speaker = name.isEmpty() ? speakers.firstEntry().getValue() : speakers.get(name);
        if (speaker == null) {
            throw SegueException.invalid(
                    "voice", "There is no voice '%.80s'. The talker has %s.".formatted(name, speakers.keySet()));
        }
        return speaker;
    }

    StageFacts facts() {
        return facts;
    }

    @Override
    public void close() {
        loaded.forEach(Voice::close);
    }

    /** Says the start of a phrase, which takes every path that a first listener would otherwise wait for. */
    private static void warmUp(Speaker speaker) {
        var here = new PhraseSpeech.Compute() {
            @Override
            public <T> T run(Supplier<T> work) {
                return work.get();
            }
        };
        String text = Loudness.sampleText(speaker.voice().config());
        Phrase phrase = Phrase.newBuilder().addWords(text).build();
        PhraseSpeech speech = PhraseSpeech.plan(speaker, new Delivery(0, 1, 0), phrase, here, new RunControl());
        for (int window = 0; window < 2 && speech.hasNext(); window++) {
            speech.next(here);
        }
    }

    private static StageFacts describe(
            SequencedMap<String, PreparedModel> models, SequencedMap<String, Speaker> speakers, String device) {
        ExecutionPlan.Builder execution = ExecutionPlan.newBuilder()
                .setModel(String.join(", ", models.keySet()))
                .setModelRevision(models.values().stream()
                        .map(PreparedModel::revision)
                        .filter(revision -> !revision.isEmpty())
                        .distinct()
                        .collect(Collectors.joining(", ")))
                .setRequestedDevice(device)
                .setObservedDevice(device);
        models.values().forEach(model -> execution.putAllModelHashes(model.sourceSha256()));
        String fingerprint =
                models.values().stream().map(PreparedModel::fingerprint).collect(Collectors.joining("+"));
        Abilities abilities = Abilities.newBuilder()
                .setModelFingerprint(fingerprint)
                .addAllVoices(speakers.keySet())
                .putAllVoiceLanguages(speakers.entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey,
                                named -> named.getValue().voice().config().language())))
                .build();
        return new StageFacts(execution.build(), abilities, 0);
    }
}
