package dev.segue.talker.backend.piper;

import com.google.protobuf.ByteString;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.harness.HarnessCall;
import dev.segue.harness.StageHarness;
import dev.segue.kit.StageContext;
import dev.segue.media.Pcm16;
import dev.segue.models.ModelStore;
import dev.segue.v1.Phrase;
import dev.segue.v1.PhrasePlan;
import dev.segue.v1.SpeakRequest;
import dev.segue.v1.SpeakResponse;
import dev.segue.v1.SpeakStart;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Real talkers over gRPC, and short ways to make them speak. */
final class Talkers {
    static final String VOICE = "en_US-ljspeech-medium";
    static final SpeakStart START =
            SpeakStart.newBuilder().setVoice(VOICE).setSpeed(1).setSeed(7).build();

    private static StageHarness<SpeakRequest, SpeakResponse> shared;

    /** One phrase as it arrived. */
    record Heard(PhrasePlan plan, List<ByteString> windows) {
        ByteString pcm() {
            return ByteString.copyFrom(windows);
        }

        float[] samples() {
            return Pcm16.decode(pcm().toByteArray());
        }
    }

    private Talkers() {}

    /** Loaded once for all tests, with one thread. */
    static synchronized StageHarness<SpeakRequest, SpeakResponse> shared() {
        if (shared == null) {
            shared = start(ModelStore.fromEnvironment(), VOICE, 1);
        }
        return shared;
    }

    static StageHarness<SpeakRequest, SpeakResponse> start(ModelStore store, String voice, int threads) {
        var backend = new PiperBackend(List.of(voice), Map.of(), "cpu");
        StageContext context = StageContext.of(StagePlan.unbudgeted(3, backend, threads));
        return new StageHarness<>(context, new PiperFactory(backend, store).load(context));
    }

    static Phrase.Builder phrase(int index, String words) {
        return Phrase.newBuilder().setIndex(index).addAllWords(List.of(words.split(" ")));
    }

    static HarnessCall<SpeakRequest, SpeakResponse> send(
            HarnessCall<SpeakRequest, SpeakResponse> call, SpeakStart start, Phrase.Builder... phrases) {
        call.send(SpeakRequest.newBuilder().setStart(start).build());
        for (Phrase.Builder phrase : phrases) {
            call.send(SpeakRequest.newBuilder().setPhrase(phrase).build());
        }
        return call.endInput();
    }

    static Heard say(Phrase.Builder phrase) {
        return say(shared(), START, phrase).getFirst();
    }

    static List<Heard> say(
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

    static double rms(float[] samples, long from, long to) {
        double energy = 0;
        for (int i = (int) from; i < to; i++) {
            energy += samples[i] * samples[i];
        }
        return Math.sqrt(energy / (to - from));
    }
}
