package dev.segue.talker.backend.cloning;

import dev.segue.deployment.ByteSizes;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.BackendType;
import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.backend.LlamaLibrary;
import dev.segue.deployment.backend.OnLibllama;
import dev.segue.deployment.model.Catalogue;
import dev.segue.deployment.model.DecoderShape;
import dev.segue.deployment.model.ModelSpec;
import dev.segue.deployment.yaml.Section;
import dev.segue.deployment.yaml.Value;
import dev.segue.kit.HostedBackend;
import dev.segue.kit.StageFactory;
import dev.segue.llama.current.SpeechRun;
import dev.segue.models.GgufSet;
import dev.segue.models.ModelException;
import dev.segue.models.ModelStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A speech model on current llama.cpp, in the voices of recordings.
 *
 * @param mmproj an absolute path, or a name in the model's repository; null for the one beside the model
 * @param voices the first is the default; none means those that the mmproj holds
 * @param language that of uploaded voices, and of any other that names none
 */
public record LlamaSpeechBackend(
        ModelSpec model, @Nullable String mmproj, LlamaLibrary library, List<Named> voices, String language)
        implements HostedBackend, OnLibllama {
    public static final String NAME = "llamacpp.speech.v1";

    /** The bound on encoded uploads. One takes a few megabytes at most. */
    static final long CACHE_BYTES = 64 * ByteSizes.MIB;

    private static final long BASE_HEAP_BYTES = 96 * ByteSizes.MIB;

    /** llama.cpp's code, FFmpeg, and the vocabulary. */
    private static final long LIBRARY_BYTES = 256 * ByteSizes.MIB;

    /** The activations of a codec's encoder for the longest recording, which are far more than its decoder's. */
    private static final long CODEC_BYTES = 1024 * ByteSizes.MIB;

    /** A voice that imitates its {@code reference}, or without one, a voice that the mmproj holds. */
    public record Named(String name, @Nullable Path reference, String language) {}

    public static final class Type extends BackendType {
        public Type() {
            super(NAME, StageRole.TALKER, "model mmproj artifact_sha256 device library voices language");
        }

        @Override
        public Backend read(Section settings, Neighbours neighbours) {
            ModelSpec model = ModelSpec.read(settings);
            String language = settings.find("language").map(Value::languageTag).orElse("en");
            Set<String> names = new HashSet<>();
            List<Named> voices = settings.list("voices", item -> {
                Section voice = item.section().allowing(List.of("name", "reference", "language"), "a voice");
                Value name = voice.require("name");
                if (!names.add(name.word())) {
                    throw name.error("Two voices are named " + Value.quote(name.word()) + ".");
                }
                return new Named(
                        name.word(),
                        voice.find("reference").map(Value::path).orElse(null),
                        voice.find("language").map(Value::languageTag).orElse(language));
            });
            return new LlamaSpeechBackend(
                    model, model.readMmproj(settings), LlamaLibrary.read(settings), voices, language);
        }
    }

    GgufSet gguf(ModelStore store) {
        return GgufSet.require(store, model.source(), NAME);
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
        return model.source();
    }

    /** Each slot has a context and a copy of the token table, and they take turns at the device. */
    @Override
    public Limits defaultLimits() {
        return Limits.defaults(role()).withSlots(library.onGpu() ? 4 : 2);
    }

    @Override
    public Footprint footprint(Limits limits, Catalogue models) {
        for (Named voice : voices) {
            if (voice.reference() != null && !Files.isRegularFile(voice.reference())) {
                throw ModelException.invalid("The reference recording " + voice.reference() + " does not exist.");
            }
        }
        DecoderShape backbone = models.decoder(model);
        long weights = backbone.weightBytes()
                + models.header(gguf(models.store()).projector(mmproj)).bytes();
        long contexts = limits.slots()
                * (SpeechRun.CONTEXT_TOKENS * backbone.kvBytesPerToken()
                        + backbone.stepBytes(2L * SpeechRun.STEP_TOKENS, SpeechRun.CONTEXT_TOKENS));
        Footprint host = Footprint.ofHeap(
                        BASE_HEAP_BYTES + CACHE_BYTES + limits.bytesInFlight() + voices.size() * 4L * ByteSizes.MIB)
                .plus(
                        "token tables",
                        limits.slots()
                                * backbone.vocabulary()
                                * (backbone.width() + 2L * SpeechRun.STEP_TOKENS)
                                * Float.BYTES)
                .plus("runtime", Footprint.JVM_BYTES + LIBRARY_BYTES);
        return library.onGpu()
                ? host.plus("lookup tables", backbone.lookupBytes())
                        .plusOnGpu("weights", weights)
                        .plusOnGpu("working memory", contexts + CODEC_BYTES)
                        .plusCuda()
                : host.plus("weights", weights).plus("working memory", contexts + CODEC_BYTES);
    }

    @Override
    public StageFactory factory(ModelStore store) {
        return new LlamaSpeechFactory(this, store);
    }
}
