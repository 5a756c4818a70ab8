package dev.segue.gateway.turn;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.v1.EncodeRequest;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.Recording;
import dev.segue.v1.VideoSampling;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;

/**
 * A request that has passed {@link RequestRules}. Only these are run.
 *
 * @param request with its id, its pipeline's defaults and its installed voice filled in
 * @param stages those that it uses, in the order of a turn
 * @param encoded the images and recordings that the vision stage must encode, in order
 * @param recordings those that the transcriber must hear
 * @param maxOutputAudioS the limit of the stage that speaks, if one does
 */
record ValidRequest(
        Pipeline pipeline,
        GenerateRequest request,
        List<StagePlan> stages,
        List<Placed<EncodeRequest>> encoded,
        List<Placed<Recording>> recordings,
        VoiceChoice voice,
        int maxOutputAudioS) {
    /** An image or recording, and its place among those that the thinker waits for. */
    record Placed<T>(int place, T media) {}

    /** Until {@link Watching} has replaced them, they are among what is {@link #encoded}. */
    List<VideoSampling> videos() {
        return encoded.stream()
                .map(Placed::media)
                .filter(EncodeRequest::hasVideo)
                .map(EncodeRequest::getVideo)
                .toList();
    }

    ValidRequest in(VoiceChoice chosen) {
        return new ValidRequest(pipeline, request, stages, encoded, recordings, chosen, maxOutputAudioS);
    }

    String id() {
        return request.getRequestId();
    }

    String key() {
        return pipeline.team().name();
    }

    /** The shortest of its stages'. Filters have none of their own, so theirs counts only if it uses nothing else. */
    Duration timeout() {
        return Duration.ofSeconds(stages.stream()
                .min(Comparator.comparing((StagePlan stage) -> stage.role() == StageRole.FILTER)
                        .thenComparingInt(stage -> stage.limits().requestTimeoutS()))
                .orElseThrow()
                .limits()
                .requestTimeoutS());
    }

    /** Whether filters see its conversation first. Its transcripts then reach the thinker through them, and not as fills. */
    boolean isScreened() {
        return uses(StageRole.FILTER) && pipeline.screens();
    }

    /** Whether the thinker waits for the transcriber's words. If its model takes the sound itself, they are only captions. */
    boolean fillsTranscripts() {
        return uses(StageRole.THINKER)
                && !isScreened()
                && !recordings.isEmpty()
                && encoded.stream().noneMatch(medium -> medium.media().hasRecording());
    }

    boolean uses(StageRole role) {
        return stages.stream().anyMatch(stage -> stage.role() == role);
    }
}
