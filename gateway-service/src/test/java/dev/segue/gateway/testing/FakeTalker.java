package dev.segue.gateway.testing;

import com.google.protobuf.ByteString;
import dev.segue.kit.Call;
import dev.segue.proto.SegueException;
import dev.segue.proto.StageMethod;
import dev.segue.v1.Phrase;
import dev.segue.v1.PhrasePlan;
import dev.segue.v1.SpeakRequest;
import dev.segue.v1.SpeakResponse;
import dev.segue.v1.SpeakStart;
import dev.segue.v1.WordSpan;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/** Says each word as a quarter of a second of noise that depends on the seed and the phrase. Unless it times words, its phrases are open-ended. */
public final class FakeTalker extends FakeStage<SpeakRequest, SpeakResponse> {
    public static final int WORD_FRAMES = 6000;

    /** Not a divisor of a word, so that windows and words fall out of step. */
    private static final int WINDOW_BYTES = 2 * 4099;

    private final List<SpeakStart> starts = new CopyOnWriteArrayList<>();
    private final List<String> references = new CopyOnWriteArrayList<>();
    private final List<Phrase> phrases = new CopyOnWriteArrayList<>();
    private final AtomicLong framesMade = new AtomicLong();
    private volatile Runnable onWithheld = () -> {};

    public FakeTalker() {
        super(StageMethod.SPEAK);
    }

    public List<SpeakStart> starts() {
        return starts;
    }

    /** The recordings that it has been sent, as text. It refuses one that says "silence". */
    public List<String> references() {
        return references;
    }

    public List<Phrase> phrases() {
        return phrases;
    }

    public long framesMade() {
        return framesMade.get();
    }

    public void onWithheld(Runnable action) {
        onWithheld = action;
    }

    @Override
    public void serve(Call<SpeakRequest, SpeakResponse> call) {
        SpeakStart start = call.receive().getStart();
        starts.add(start);
        if (start.getCloned()) {
            call.send(SpeakResponse.newBuilder().setWantsReference(true).build());
            references.add(call.receive().getReference().toStringUtf8());
            if (references.getLast().equals("silence")) {
                throw SegueException.invalid("audio_sample", "The recording is silent.");
            }
        }
        long sentFrames = 0;
        for (var next = call.next(); next.isPresent(); next = call.next()) {
            sentFrames = say(call, start, next.get().getPhrase(), sentFrames);
        }
    }

    /** Returns how many frames the call has sent by then. */
    private long say(Call<SpeakRequest, SpeakResponse> call, SpeakStart start, Phrase phrase, long sentBefore) {
        long sentFrames = sentBefore;
        var plan = PhrasePlan.newBuilder()
                .setIndex(phrase.getIndex())
                .setFrames((long) phrase.getWordsCount() * WORD_FRAMES);
        for (long word = 0; word < phrase.getWordsCount(); word++) {
            plan.addWords(
                    WordSpan.newBuilder().setStartFrame(word * WORD_FRAMES).setEndFrame((word + 1) * WORD_FRAMES));
        }
        phrases.add(phrase);
        boolean timed = facts().abilities().getTimesWords();
        emit(
                call,
                SpeakResponse.newBuilder()
                        .setPlan(
                                timed
                                        ? plan
                                        : PhrasePlan.newBuilder()
                                                .setIndex(phrase.getIndex())
                                                .setOpenEnded(true))
                        .build());
        byte[] pcm = new byte[2 * (int) plan.getFrames()];
        new Random(start.getSeed() * 31 + phrase.getIndex()).nextBytes(pcm);
        for (int from = 2 * (int) phrase.getSkipFrames(); from < pcm.length; from += WINDOW_BYTES) {
            if (!call.hasCredit(sentFrames)) {
                onWithheld.run();
            }
            call.awaitCredit(sentFrames);
            ByteString window = ByteString.copyFrom(pcm, from, Math.min(WINDOW_BYTES, pcm.length - from));
            sentFrames += window.size() / 2;
            framesMade.addAndGet(window.size() / 2);
            emit(
                    call,
                    SpeakResponse.newBuilder()
                            .setPcm(window)
                            .setEndsPhrase(!timed && from + WINDOW_BYTES >= pcm.length)
                            .build());
        }
        return sentFrames;
    }
}
