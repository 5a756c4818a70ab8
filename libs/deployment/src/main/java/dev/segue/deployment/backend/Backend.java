package dev.segue.deployment.backend;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.model.Catalogue;
import dev.segue.deployment.model.ModelSpec;
import dev.segue.models.ModelStore;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/**
 * The engine behind a stage, as a record of its settings. The gateway and the command load these without any model
 * runtime, so nothing that a method here reaches may need one.
 */
public interface Backend {
    /** Where the model is computed. */
    enum Site {
        IN_STAGE,
        IN_CHILD,
        ELSEWHERE
    }

    /** As written in deploy.yaml. */
    String name();

    StageRole role();

    /** What it runs, in a few words for a table. */
    String summary();

    /** The most memory that one replica holds under these limits. */
    Footprint footprint(Limits limits, Catalogue models);

    default Limits defaultLimits() {
        return Limits.defaults(role());
    }

    /** The keys that {@link #sized} works out from the model and the device, unless they are stated. */
    default Set<String> sizedKeys() {
        return Set.of();
    }

    default Sizing.Result sized(Sizing given) {
        return new Sizing.Result(this, given.limits());
    }

    /** Why it cannot run as deploy.yaml budgets it, beyond what its footprint shows. */
    default Optional<String> objection(StatedBudget budget, Catalogue models) {
        return Optional.empty();
    }

    default Site site() {
        return Site.IN_STAGE;
    }

    /** The CUDA device on which the stage's own process computes, if it does. */
    default OptionalInt gpu() {
        return OptionalInt.empty();
    }

    /** Variables for the stage's process, unless the user has set them. */
    default Map<String, String> environment() {
        return Map.of();
    }

    /** The model whose embeddings a vision stage makes, or a thinker takes. Empty if pictures travel as pixels. */
    default Optional<ModelSpec> embeddingModel() {
        return Optional.empty();
    }

    /** What a thinker puts before a conversation that has no system message; may be empty. */
    default String systemPrompt() {
        return "";
    }

    /** Present if the role is {@link StageRole#FILTER}. */
    default Optional<FilterPlan> filter() {
        return Optional.empty();
    }

    /** Fails if a file that its sizing does not read cannot be had. It downloads nothing. */
    default void requireFetchable(ModelStore store) {}
}
