package dev.segue.talker.backend.cloning;

import com.google.protobuf.ByteString;
import dev.segue.kit.Call;
import dev.segue.kit.ComputeQueue;
import dev.segue.kit.Cores;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageFacts;
import dev.segue.llama.current.CurrentLibrary;
import dev.segue.llama.current.Device;
import dev.segue.llama.current.SpeechModel;
import dev.segue.llama.current.SpeechRun;
import dev.segue.llama.current.VoicePrint;
import dev.segue.media.Resampler;
import dev.segue.models.GgufSet;
import dev.segue.models.ModelException;
import dev.segue.operations.memory.RecentCache;
import dev.segue.proto.SegueException;
import dev.segue.talker.Synthesiser;
import dev.segue.v1.Abilities;
import dev.segue.v1.ExecutionPlan;
import dev.segue.v1.Phrase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Queue;
import java.util.SequencedMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/**
 * Speaks with a model that makes one frame after another. It learns a phrase's length only at the end, and cannot take
 * a phrase up in the middle or say where its words are. Replies take turns a frame at a time, earliest deadline first.
 */
final class LlamaSpeech implements Synthesiser {
    private record Cast(VoicePrint print, String language) {}

    private record Upload(String scope, String name) {}

    private final LlamaSpeechBackend backend;
    private final Cores cores;
    private final SpeechModel model;
    private final Resampler resampler;
    private final SequencedMap<String, Cast> voices = new LinkedHashMap<>();
    private final RecentCache<Upload, VoicePrint> uploads =
            new RecentCache<>(LlamaSpeechBackend.CACHE_BYTES, (_, print) -> print.bytes());

    /** One for each slot that no call holds. */
    private final Queue<SpeechRun> idle = new ConcurrentLinkedQueue<>();

    private final ComputeQueue compute = new ComputeQueue("talker");
    private final ComputeQueue decoding = new ComputeQueue("talker-decoding");
    private final StageFacts facts;

    LlamaSpeech(LlamaSpeechBackend backend, GgufSet.Pair files, StageContext context) {
        this.backend = backend;
        this.cores = context.cores();
        Device device = Device.of(CurrentLibrary.open(backend.library().requireFolder()), backend.gpu());
        model = new SpeechModel(
                device,
                files.model().paths(),
                files.projector().paths().getFirst(),
                context.plan().threads());
        resampler = new Resampler(model.sampleRateHz(), RATE_HZ);
        castVoices();
        for (int slot = 0; slot < context.plan().limits().slots(); slot++) {
            idle.add(warm(new SpeechRun(model)));
        }
        ExecutionPlan execution = ExecutionPlan.newBuilder()
                .setModel(backend.model().source())
                .setModelRevision(files.model().revision())
                .putAllModelHashes(files.model().sha256())
                .putAllModelHashes(files.projector().sha256())
                .setRequestedDevice(backend.library().device())
                .setObservedDevice(device.description())
                .build();
        Abilities.Builder abilities = Abilities.newBuilder()
                .setModelFingerprint(
                        files.model().fingerprint() + "+" + files.projector().fingerprint())
                .setClones(model.clonesAt().isPresent())
                .addAllVoices(voices.keySet())
                .putVoiceLanguages("", backend.language());
        voices.forEach((name, voice) -> abilities.putVoiceLanguages(name, voice.language()));
        facts = new StageFacts(execution, abilities.build(), 0);
    }

    @Override
    public StageFacts facts() {
        return facts;
    }

    @Override
    public Reading begin(Call<?, ?> call, Manner manner) {
        Cast voice = manner.reference()
                .map(file -> new Cast(uploaded(call, manner.voice(), file), backend.language()))
                .orElseGet(() -> Objects.requireNonNull(voices.get(manner.voice())));
        SpeechRun run = idle.remove();
        return new Reading() {
            @Override
            public Spoken say(Phrase phrase) {
                var speech = new OpenPhrase.Source() {
                    @Override
                    public void begin(String text, int part) {
                        compute.run(call, () -> {
                            start(run, text, voice, manner.seed() + phrase.getIndex() + ((long) part << 16));
                            return run;
                        });
                    }

                    @Override
                    public boolean isOver() {
                        return run.isOver();
                    }

                    @Override
                    public float[] step() {
                        return compute.run(call, () -> run.step(cores.threads()));
                    }
                };
                return new OpenPhrase(phrase, speech, resampler.stream(), manner.speed());
            }

            @Override
            public void close() {
                idle.add(run);
            }
        };
    }

    @Override
    public void close() {
        decoding.close();
        compute.close();
        idle.forEach(SpeechRun::close);
        model.close();
    }

    private VoicePrint uploaded(Call<?, ?> call, String name, Supplier<ByteString> reference) {
        var key = new Upload(call.cacheScope(), name);
        return uploads.get(key).orElseGet(() -> {
            ByteString file = reference.get();
            float[] samples = decoding.run(
                    call, () -> Reference.decode(file, model.clonesAt().orElseThrow(), call::isStopped));
            VoicePrint print = compute.run(call, () -> model.encode(samples, call::isStopped));
            uploads.put(key, print);
            return print;
        });
    }

    private void castVoices() {
        List<LlamaSpeechBackend.Named> named = backend.voices().isEmpty()
                ? model.stockVoices().stream()
                        .map(name -> new LlamaSpeechBackend.Named(name, null, backend.language()))
                        .toList()
                : backend.voices();
        if (named.isEmpty()) {
            throw ModelException.invalid(
                    "The model has no voice of its own. Add one, as in voices: [{name: ada, reference: ada.wav}].");
        }
        for (LlamaSpeechBackend.Named voice : named) {
            Path file = voice.reference();
            VoicePrint print = file != null
                    ? encode(file)
                    : model.stockVoice(voice.name())
                            .orElseThrow(() ->
                                    ModelException.invalid("The voice %s needs a reference: the model's own are %s."
                                            .formatted(voice.name(), model.stockVoices())));
            voices.put(voice.name(), new Cast(print, voice.language()));
        }
    }

    private VoicePrint encode(Path file) {
        int rateHz = model.clonesAt()
                .orElseThrow(() -> ModelException.invalid(
                        "This mmproj has no encoder of voices, so it cannot imitate %s. Its own voices are %s."
                                .formatted(file, model.stockVoices())));
        try {
            return model.encode(
                    Reference.decode(ByteString.copyFrom(Files.readAllBytes(file)), rateHz, () -> false), () -> false);
        } catch (IOException e) {
            throw ModelException.storage(file, e);
        } catch (SegueException e) {
            throw ModelException.invalid(file + ": " + e.getMessage());
        }
    }

    /** The first text copies the token table and sizes the graphs. It also shows a language that the model lacks. */
    private SpeechRun warm(SpeechRun run) {
        for (Cast voice :
                idle.isEmpty() ? voices.values() : List.of(voices.firstEntry().getValue())) {
            start(run, "One.", voice, 0);
        }
        float[] samples = {};
        while (samples.length == 0 && !run.isOver()) {
            samples = run.step(cores.threads());
        }
        return run;
    }

    private static void start(SpeechRun run, String text, Cast voice, long seed) {
        run.begin(text, voice.print(), Locale.forLanguageTag(voice.language()).getLanguage(), seed);
    }
}
