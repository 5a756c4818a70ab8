package dev.segue.gateway.turn;

import dev.segue.deployment.StageRole;
import dev.segue.v1.EncodeRequest;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.Recording;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * A request that has passed {@link RequestRules}. Only these are run.
 *
 * @param request with its id, sampling defaults and installed voice filled in
 * @param roles the stages that it uses, in pipeline order
 * @param encoded the images and recordings that the vision stage must encode, in order
 * @param recordings those that the transcriber must hear
 * @param maxOutputAudioS the limit of the stage that speaks, if one does
 */
record ValidRequest(
        GenerateRequest request,
        Set<StageRole> roles,
        List<Placed<EncodeRequest>> encoded,
        List<Placed<Recording>> recordings,
        Duration timeout,
        int maxOutputAudioS) {
    /** An image or recording, and its place among all of those in the request. */
    record Placed<T>(int place, T media) {}

    String id() {
        return request.getRequestId();
    }

    /** Whether the thinker reads the transcriber's words. If its model takes the sound itself, they are only captions. */
    boolean readsTranscripts() {
        return uses(StageRole.THINKER)
                && !recordings.isEmpty()
                && encoded.stream().noneMatch(medium -> medium.media().hasRecording());
    }

    boolean uses(StageRole role) {
        return roles.contains(role);
    }
}
