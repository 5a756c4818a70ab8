package dev.segue.deployment.sizing;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.backend.Idefics3Backend;
import dev.segue.deployment.backend.LibllamaBackend;
import dev.segue.deployment.backend.LlamaBackend;
import dev.segue.deployment.backend.ModelSpec;
import dev.segue.deployment.backend.MtmdBackend;
import dev.segue.deployment.config.StageEntry;
import java.util.Optional;

/** Embeddings mean something only to the language model that was trained with their encoder. */
final class Pairing {
    private Pairing() {}

    static void check(StageEntry vision, StageEntry thinker, Catalogue models) {
        boolean readable = vision.isLocal() && thinker.isLocal();
        Optional<ModelSpec> thinks = switch (thinker.backend()) {
            case LlamaBackend llama -> Optional.of(llama.model());
            case LibllamaBackend llama -> Optional.of(llama.model());
            default -> Optional.empty();
        };
        Optional<String> fault = switch (vision.backend()) {
            case Idefics3Backend encoder -> thinks.flatMap(model -> fault(encoder, model, readable, models));
            case MtmdBackend encoder
            when thinker.backend() instanceof LibllamaBackend llama -> fault(encoder, llama.model(), readable, models);
            case MtmdBackend _ -> Optional.of(MtmdBackend.NAME + " feeds only " + LibllamaBackend.NAME);
            default -> thinks.map(_ -> "pixels.v1 gives pixels, and the built-in thinker takes embeddings");
        };
        if (fault.isPresent()) {
            throw new DeploymentException(
                    vision.place() + ": " + vision.title() + " and " + thinker.title() + " do not belong together: "
                            + fault.get() + ". Give them the same model, or leave the vision stage out.");
        }
    }

    /** Two checkpoints' names must agree. A local copy or a GGUF model has no name to go by, so its dimensions must. */
    private static Optional<String> fault(
            Idefics3Backend encoder, ModelSpec model, boolean readable, Catalogue models) {
        String sees = encoder.model().source();
        String thinks = model.source();
        if (!sees.startsWith("/") && !thinks.startsWith("/") && !thinks.contains(":")) {
            return Optional.of("one runs " + sees + " and the other " + thinks)
                    .filter(_ -> !repository(sees).equalsIgnoreCase(repository(thinks)));
        }
        if (sees.equals(thinks) || !readable) {
            return Optional.empty();
        }
        ModelConfig expected =
                Idefics3Sizing.config(models.checkpoint(encoder.model())).section("text_config");
        return differing(sees, expected.size("hidden_size", 4096), expected.size("vocab_size", 32_000), model, models);
    }

    private static Optional<String> fault(MtmdBackend encoder, ModelSpec model, boolean readable, Catalogue models) {
        if (!readable) {
            return Optional.empty();
        }
        GgufHeader projector = models.projector(encoder);
        DecoderShape expected = models.decoder(encoder.model());
        // Some converters leave the width at 0. The library checks it again from the weights.
        long width = MtmdSizing.outputWidth(projector);
        return differing(projector.name(), width == 0 ? expected.width() : width, expected.vocabulary(), model, models);
    }

    private static Optional<String> differing(
            String encoder, long width, long vocabulary, ModelSpec model, Catalogue models) {
        DecoderShape found = models.decoder(model);
        return Optional.of("%s feeds a model of width %s with %s tokens, and %s has width %s and %s tokens"
                        .formatted(encoder, width, vocabulary, model.source(), found.width(), found.vocabulary()))
                .filter(_ -> found.width() != width || found.vocabulary() != vocabulary);
    }

    private static String repository(String source) {
        return source.split("@", 2)[0];
    }
}
