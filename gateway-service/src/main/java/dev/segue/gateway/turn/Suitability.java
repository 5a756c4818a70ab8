package dev.segue.gateway.turn;

import dev.segue.deployment.StageRole;
import dev.segue.v1.Abilities;
import java.util.function.Predicate;

/** Which replicas can serve a request. That is all of them, except while a change of model rolls out. */
final class Suitability {
    private Suitability() {}

    /** {@code earlier} has the request's lanes in the stages before this one. */
    static Predicate<Abilities> of(StageRole role, ValidRequest request, Lanes earlier) {
        return switch (role) {
            case TRANSCRIBER, FILTER -> _ -> true;
            case VISION -> {
                boolean mustHear = request.encoded().stream()
                        .anyMatch(medium -> medium.media().hasRecording());
                Pipeline pipeline = request.pipeline();
                var thinkers = pipeline.pool(pipeline.stage(StageRole.THINKER).orElseThrow())
                        .everyAbility();
                // With no thinker ready, the refusal is the thinker's to give.
                yield encoder -> (encoder.getHears() || !mustHear)
                        && (thinkers.isEmpty() || thinkers.stream().anyMatch(thinker -> feeds(encoder, thinker)));
            }
            case THINKER -> {
                Abilities encoder =
                        earlier.find(StageRole.VISION).map(Lane::abilities).orElse(Abilities.getDefaultInstance());
                yield thinker -> feeds(encoder, thinker);
            }
            case TALKER ->
                talker -> request.voice().upload() == null
                        ? talker.getVoicesList().contains(request.voice().name())
                        : talker.getClones();
        };
    }

    private static boolean feeds(Abilities encoder, Abilities thinker) {
        return agree(encoder.getPairedThinker(), thinker.getPairedThinker())
                || agree(encoder.getPairedEncoder(), thinker.getPairedEncoder());
    }

    private static boolean agree(String one, String other) {
        return one.isEmpty() || other.isEmpty() || one.equals(other);
    }
}
