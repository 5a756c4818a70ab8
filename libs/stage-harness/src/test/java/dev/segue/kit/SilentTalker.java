package dev.segue.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.plan.GatewaySettings;
import dev.segue.deployment.plan.ModelPair;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.deployment.process.Handover;
import dev.segue.models.ModelStore;
import dev.segue.proto.StageMethod;
import dev.segue.v1.Abilities;
import dev.segue.v1.ExecutionPlan;
import dev.segue.v1.Phrase;
import dev.segue.v1.PhrasePlan;
import dev.segue.v1.SpeakRequest;
import dev.segue.v1.SpeakResponse;
import java.io.ByteArrayInputStream;
import java.util.Optional;

/** A talker that costs nothing, for measuring how many listeners the rest of a mesh holds. It says 3.5 words a second, in silence. */
public final class SilentTalker implements Stage<SpeakRequest, SpeakResponse> {
    private static final int FRAMES_PER_WORD = 24_000 * 2 / 7;
    private static final ByteString WORD = ByteString.copyFrom(new byte[FRAMES_PER_WORD * Short.BYTES]);

    public record Settings() implements TestBackend, HostedBackend {
        @Override
        public StageFactory factory(ModelStore store) {
            return _ -> new SilentTalker();
        }
    }

    public static void main(String[] args) {
        StagePlan plan = StagePlan.unbudgeted(3, new Settings(), 1)
                .withLimits(Limits.defaults(StageRole.TALKER).withSlots(2048));
        System.setIn(new ByteArrayInputStream(new Handover(plan, GatewaySettings.DEFAULTS, ModelPair.NONE)
                .toLine()
                .getBytes(UTF_8)));
        StageApplication.main(args);
    }

    @Override
    public void serve(Call<SpeakRequest, SpeakResponse> call) {
        call.receive();
        for (Optional<SpeakRequest> next = call.next(); next.isPresent(); next = call.next()) {
            Phrase phrase = next.get().getPhrase();
            PhrasePlan.Builder plan = PhrasePlan.newBuilder().setIndex(phrase.getIndex());
            for (int word = 0; word < phrase.getWordsCount(); word++) {
                plan.addWordsBuilder().setStartFrame(plan.getFrames()).setEndFrame(plan.getFrames() + FRAMES_PER_WORD);
                plan.setFrames(plan.getFrames() + FRAMES_PER_WORD);
            }
            call.awaitCredit(0);
            call.send(SpeakResponse.newBuilder().setPlan(plan).build());
            for (int word = 0; word < phrase.getWordsCount(); word++) {
                call.awaitCredit(0);
                call.send(SpeakResponse.newBuilder().setPcm(WORD).build());
            }
        }
    }

    @Override
    public StageMethod<SpeakRequest, SpeakResponse> method() {
        return StageMethod.SPEAK;
    }

    @Override
    public StageFacts facts() {
        return new StageFacts(
                ExecutionPlan.getDefaultInstance(),
                Abilities.newBuilder()
                        .addVoices("silence")
                        .putVoiceLanguages("silence", "en")
                        .build(),
                0);
    }

    @Override
    public void close() {}
}
