package dev.segue.deployment.backend;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.model.Catalogue;
import java.util.Optional;

/** A backend whose output means something only to some thinkers. */
public interface VisionBackend extends Backend {
    @Override
    default StageRole role() {
        return StageRole.VISION;
    }

    /**
     * Why it cannot feed that thinker.
     *
     * @param models empty if either runs elsewhere, so that their files cannot be read
     */
    Optional<String> mismatch(Backend thinker, Optional<Catalogue> models);

    /** The most tokens of one view that a thinker may have to read in a single step. */
    default int maxViewTokens() {
        return 0;
    }

    /** Whether some of its models encode recordings too. */
    default boolean mayHear() {
        return false;
    }
}
