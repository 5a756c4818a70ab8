package dev.segue.deployment.planner;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.config.DeployFile;
import dev.segue.deployment.config.StageEntry;

/** How many compute threads a stage gets when the file does not say. */
final class Threads {
    /** On two cores, one thread each gave both more tokens and more speech than two each. */
    private static final int SMALL_HOST_CPUS = 4;

    private Threads() {}

    /** The caps keep a stage from taking every core of a large host for matrices too small to share out. */
    static int of(StageEntry stage, DeployFile file, int cpus) {
        int byDefault = switch (stage.role()) {
            case THINKER -> Math.min(cpus, 16);
            case FILTER -> 1;
            case VISION, TRANSCRIBER -> Math.min(cpus, 8);
            case TALKER -> cpus <= SMALL_HOST_CPUS && sharesHostWithThinker(stage, file) ? 1 : Math.min(cpus, 4);
        };
        return stage.threads().orElse(byDefault);
    }

    private static boolean sharesHostWithThinker(StageEntry talker, DeployFile file) {
        return talker.isLocal()
                && file.stages().stream()
                        .filter(stage -> stage.role() == StageRole.THINKER && stage.isLocal())
                        .anyMatch(thinker -> thinker.backend().site() != Backend.Site.ELSEWHERE);
    }
}
