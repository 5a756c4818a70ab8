package dev.segue.talker.backend.piper;

import static dev.segue.talker.Talkers.START;
import static dev.segue.talker.Talkers.phrase;
import static dev.segue.talker.Talkers.say;
import static dev.segue.talker.Talkers.send;
import static dev.segue.talker.Talkers.shared;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.segue.models.ModelStore;
import dev.segue.proto.SegueException;
import dev.segue.talker.Talkers;
import dev.segue.talker.Talkers.Heard;
import dev.segue.v1.CallOpen;
import dev.segue.v1.Credit;
import dev.segue.v1.DescribeResponse;
import dev.segue.v1.Phrase;
import dev.segue.v1.SpeakResponse;
import dev.segue.v1.SpeakStart;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The Speak call's contract. */
@Tag("models")
final class PiperStageTest {
    private static final String SENTENCE = "The boats come home before the storm.";

    @Test
    void anotherReplicaGoesOnFromAnyFrameWithTheSameBytes() {
        Heard whole = say(phrase(0, SENTENCE));
        int frames = (int) whole.plan().getFrames();
        int edge = (whole.windows().get(0).size() + whole.windows().get(1).size()) / 2;

        try (var other = Talkers.start(ModelStore.fromEnvironment(), Talkers.VOICE, 2)) {
            for (int skip : List.of(1, edge, edge + 30, edge + 1200, frames - 1, frames, frames + 9)) {
                Heard rest = say(other, START, phrase(0, SENTENCE).setSkipFrames(skip))
                        .getFirst();

                assertThat(rest.plan()).isEqualTo(whole.plan());
                assertThat(rest.pcm()).as("from %d", skip).isEqualTo(whole.pcm().substring(2 * Math.min(skip, frames)));
            }
        }
    }

    @Test
    void aCallStopsAtItsCreditWhileOthersGoOn() {
        try (var call = shared().open(withCredit("held", 1))) {
            send(call, START, phrase(0, SENTENCE));
            assertThat(call.next().orElseThrow().hasPlan()).isTrue();
            assertThat(call.next().orElseThrow().hasPcm()).isTrue();

            // Calls take turns, so this gives the held one many.
            say(phrase(0, SENTENCE));

            assertThat(call.sendAbort().rest()).isEmpty();
        }
    }

    @Test
    void moreCreditBringsTheSameSpeech() {
        try (var call = shared().open(withCredit("paced", 1))) {
            send(call, START, phrase(0, SENTENCE)).next();
            ByteString first = call.next().orElseThrow().getPcm();
            List<SpeakResponse> rest = call.credit(Credit.getDefaultInstance()).rest();

            assertThat(rest.stream().map(SpeakResponse::getPcm).reduce(first, ByteString::concat))
                    .isEqualTo(say(phrase(0, SENTENCE)).pcm());
        }
    }

    @Test
    void anAbortEndsTheSpeechAndLeavesTheVoiceAsItWas() {
        ByteString before = say(phrase(0, "Hello.")).pcm();
        try (var call = shared().open()) {
            send(call, START, phrase(0, (SENTENCE + " ").repeat(8)));
            long frames = call.next().orElseThrow().getPlan().getFrames();
            long bytes = call.sendAbort().rest().stream()
                    .mapToLong(response -> response.getPcm().size())
                    .sum();

            assertThat(call.awaitEnd().getAborted()).isTrue();
            assertThat(bytes / 2).isLessThan(frames);
        }
        assertThat(say(phrase(0, "Hello.")).pcm()).isEqualTo(before);
    }

    @Test
    void badInputIsRefusedByName() {
        assertRefused(START.toBuilder().setVoice("nobody").build(), phrase(0, "Hi."), "voice", Talkers.VOICE);
        assertRefused(START.toBuilder().setSpeed(5).build(), phrase(0, "Hi."), "speed", "0.25 to 4");
        assertRefused(START.toBuilder().setSpeed(Float.NaN).build(), phrase(0, "Hi."), "speed", "0.25 to 4");
        assertRefused(START, phrase(0, "a".repeat(5000)), "phrase", "4096");
        assertRefused(START, phrase(0, "Hi.").setSkipFrames(-1), "skip_frames", "length");
    }

    @Test
    void theReplicaDescribesItsVoice() {
        DescribeResponse report = shared().describe();

        assertThat(report.getAbilities().getVoicesList()).containsExactly(Talkers.VOICE);
        assertThat(report.getStatus().getExecutionPlan().getModelHashesMap()).containsKey(Talkers.VOICE + ".onnx");
    }

    private static CallOpen withCredit(String id, long frames) {
        return CallOpen.newBuilder()
                .setCallId(id)
                .setCredit(Credit.newBuilder().setLimit(frames))
                .build();
    }

    private static void assertRefused(SpeakStart start, Phrase.Builder phrase, String param, String words) {
        assertThatThrownBy(() -> say(shared(), start, phrase))
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        SegueException.class,
                        refusal -> assertThat(refusal.failure().getParam()).isEqualTo(param));
    }
}
