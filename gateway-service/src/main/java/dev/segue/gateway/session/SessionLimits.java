package dev.segue.gateway.session;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.plan.GatewaySettings;
import dev.segue.deployment.plan.GatewaySizing;
import dev.segue.gateway.turn.Pipeline;
import java.time.Duration;

/**
 * The bounds of live sessions.
 *
 * @param historyTokens the history's budget, without the instructions
 * @param imageTokens about what one picture takes of it
 * @param maxImages the images in one history, which is what one request may hold
 * @param stalledClientTimeout how long events may wait for a client that reads nothing
 * @param contextTokens the most that the thinker takes; 0 if it has not said
 */
record SessionLimits(
        int historyTokens, int imageTokens, int maxImages, Duration stalledClientTimeout, int contextTokens) {
    /** Without any command. A microphone that is open keeps a session alive. */
    static final Duration MAX_IDLE = Duration.ofMinutes(10);

    /** As OpenAI's, so clients are built to connect again. */
    static final Duration MAX_LENGTH = Duration.ofHours(1);

    /** The budget keeps a history far below this, unless it is all one turn. */
    static final int MAX_ITEMS = 4096;

    static final long MAX_HISTORY_BYTES = GatewaySizing.MAX_HISTORY_BYTES;

    /** On a CPU each token is slowed by all before it, so a thinker that gives no advice gets a short history. */
    private static final int USUAL_HISTORY_TOKENS = 1000;

    /** As they are now: a stage that is not ready yet has not said what it affords. */
    static SessionLimits of(Pipeline pipeline) {

        int advised = pipeline.described(StageRole.THINKER).getCapacity().getHistoryTokens();
        GatewaySettings gateway = pipeline.plan().gateway();
        int maxImages = pipeline.stage(StageRole.VISION)
                .or(() -> pipeline.stage(StageRole.THINKER))
                .map(stage -> stage.limits().maxImages())
                .orElse(0);
        return new SessionLimits(
                gateway.historyTokens().orElse(advised > 0 ? advised : USUAL_HISTORY_TOKENS),
                pipeline.described(StageRole.VISION).getAbilities().getImageTokens(),
                maxImages,
                gateway.stalledClientTimeout(),
                pipeline.described(StageRole.THINKER).getCapacity().getContextTokens());
    }
}
