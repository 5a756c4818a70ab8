package dev.segue.talker;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.protobuf.ByteString;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.harness.HarnessCall;
import dev.segue.harness.StageHarness;
import dev.segue.kit.HostedBackend;
import dev.segue.kit.StageContext;
import dev.segue.media.Pcm16;
import dev.segue.models.ModelStore;
import dev.segue.talker.backend.piper.PiperBackend;
import dev.segue.v1.Phrase;
import dev.segue.v1.PhrasePlan;
import dev.segue.v1.SpeakRequest;
import dev.segue.v1.SpeakResponse;
import dev.segue.v1.SpeakStart;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Real talkers over gRPC, and short ways to make them speak. */
public final class Talkers {
    public static final String VOICE = "en_US-ljspeech-medium";
    public static final SpeakStart START =
            SpeakStart.newBuilder().setVoice(VOICE).setSpeed(1).setSeed(7).build();

    private static StageHarness<SpeakRequest, SpeakResponse> shared;

    /** One phrase as it arrived. */
    public record Heard(PhrasePlan plan, List<ByteString> windows) {
        public ByteString pcm() {
            return ByteString.copyFrom(windows);
        }

        public float[] samples() {
            return Pcm16.decode(pcm().toByteArray());
        }
    }

    private Talkers() {}

    /** Loaded once for all tests, with one thread. */
    public static synchronized StageHarness<SpeakRequest, SpeakResponse> shared() {
        if (shared == null) {
            shared = start(ModelStore.fromEnvironment(), VOICE, 1);
        }
        return shared;
    }

    public static StageHarness<SpeakRequest, SpeakResponse> start(ModelStore store, String voice, int threads) {
        return start(store, new PiperBackend(List.of(voice), Map.of(), "cpu"), threads);
    }

    public static StageHarness<SpeakRequest, SpeakResponse> start(
            ModelStore store, HostedBackend backend, int threads) {
        StageContext context = StageContext.of(StagePlan.unbudgeted(3, backend, threads));
        return new StageHarness<>(context, (TalkerStage) backend.factory(store).load(context));
    }

    public static Path provided(String variable) {
        assumeTrue(System.getenv(variable) != null, variable + " is not set");
        return Path.of(System.getenv(variable));
    }

    public static Phrase.Builder phrase(int index, String words) {
        return Phrase.newBuilder().setIndex(index).addAllWords(List.of(words.split(" ")));
    }

    public static HarnessCall<SpeakRequest, SpeakResponse> send(
            HarnessCall<SpeakRequest, SpeakResponse> call, SpeakStart start, Phrase.Builder... phrases) {
        call.send(SpeakRequest.newBuilder().setStart(start).build());
        for (Phrase.Builder phrase : phrases) {
            call.send(SpeakRequest.newBuilder().setPhrase(phrase).build());
        }
        return call.endInput();
    }

    public static Heard say(Phrase.Builder phrase) {
        return say(shared(), START, phrase).getFirst();
    }

    public static List<Heard> say(
            StageHarness<SpeakRequest, SpeakResponse> talker, SpeakStart start, Phrase.Builder... phrases) {
        List<Heard> heard = new ArrayList<>();
        try (var call = talker.open()) {
            for (SpeakResponse response : send(call, start, phrases).rest()) {
                if (response.hasPlan()) {
                    heard.add(new Heard(response.getPlan(), new ArrayList<>()));
                } else {
                    heard.getLast().windows().add(response.getPcm());
                }
            }
        }
        return heard;
    }

    public static double rms(float[] samples, long from, long to) {
        double energy = 0;
        for (int i = (int) from; i < to; i++) {
            energy += samples[i] * samples[i];
        }
        return Math.sqrt(energy / (to - from));
    }
}
