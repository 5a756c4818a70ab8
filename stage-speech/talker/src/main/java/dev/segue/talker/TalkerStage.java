package dev.segue.talker;

import com.google.protobuf.ByteString;
import dev.segue.kit.Call;
import dev.segue.kit.Stage;
import dev.segue.kit.StageFacts;
import dev.segue.media.Pcm16;
import dev.segue.proto.SegueException;
import dev.segue.proto.StageMethod;
import dev.segue.v1.Phrase;
import dev.segue.v1.SpeakRequest;
import dev.segue.v1.SpeakResponse;
import dev.segue.v1.SpeakStart;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Speaks each call's phrases a window at a time, as far as its credit goes. */
public final class TalkerStage implements Stage<SpeakRequest, SpeakResponse> {
    /** Far more than the phraser ever sends. */
    public static final int MAX_PHRASE_CHARS = 4096;

    private static final float MIN_SPEED = 0.25f;
    private static final float MAX_SPEED = 4;

    private final Synthesiser synthesiser;
    private final LongAdder phrases = new LongAdder();
    private final LongAdder frames = new LongAdder();

    /** Closing the stage closes the synthesiser. */
    public TalkerStage(Synthesiser synthesiser) {
        this.synthesiser = synthesiser;
    }

    @Override
    public StageMethod<SpeakRequest, SpeakResponse> method() {
        return StageMethod.SPEAK;
    }

    @Override
    public StageFacts facts() {
        return synthesiser.facts();
    }

    @Override
    public Map<String, Long> counters() {
        return Map.of("phrases", phrases.sum(), "audio_frames", frames.sum());
    }

    @Override
    public void serve(Call<SpeakRequest, SpeakResponse> call) {
        long sentFrames = 0;
        try (Synthesiser.Reading reading = begin(call)) {
            for (Optional<SpeakRequest> next = call.next(); next.isPresent(); next = call.next()) {
                Phrase phrase = phraseOf(next.get());
                call.awaitCredit(sentFrames);
                Synthesiser.Spoken spoken = reading.say(phrase);
                call.send(SpeakResponse.newBuilder().setPlan(spoken.plan()).build());
                phrases.increment();
                while (spoken.hasNext()) {
                    call.awaitCredit(sentFrames);
                    ByteString pcm = spoken.next();
                    sentFrames += send(call, pcm, spoken.plan().getOpenEnded() && !spoken.hasNext());
                }
            }
        }
    }

    @Override
    public void close() {
        synthesiser.close();
    }

    private Synthesiser.Reading begin(Call<SpeakRequest, SpeakResponse> call) {
        SpeakRequest first = call.receive();
        if (!first.hasStart()) {
            throw SegueException.invalid("start", "A Speak call begins with start.");
        }
        SpeakStart start = first.getStart();
        if (!start.getCloned()) {
            return synthesiser.begin(
                    call, new Synthesiser.Manner(voiceOf(start), Optional.empty(), speedOf(start), start.getSeed()));
        }
        if (!facts().abilities().getClones()) {
            throw SegueException.unsupported("voice", "This talker cannot speak in the voice of a recording.");
        }
        var fetched = new AtomicBoolean();
        Supplier<ByteString> reference = () -> {
            fetched.set(true);
            call.send(SpeakResponse.newBuilder().setWantsReference(true).build());
            return call.receive().getReference();
        };
        Synthesiser.Reading reading = synthesiser.begin(
                call,
                new Synthesiser.Manner(start.getVoice(), Optional.of(reference), speedOf(start), start.getSeed()));
        try {
            if (!fetched.get()) {
                call.send(SpeakResponse.newBuilder().setWantsReference(false).build());
            }
            return reading;
        } catch (RuntimeException e) {
            reading.close();
            throw e;
        }
    }

    private int send(Call<SpeakRequest, SpeakResponse> call, ByteString pcm, boolean endsPhrase) {
        if (!pcm.isEmpty()) {
            call.send(SpeakResponse.newBuilder()
                    .setPcm(pcm)
                    .setEndsPhrase(endsPhrase)
                    .build());
        }
        int count = pcm.size() / Pcm16.BYTES_PER_SAMPLE;
        frames.add(count);
        return count;
    }

    /** An empty name means the default. */
    private String voiceOf(SpeakStart start) {
        List<String> voices = facts().abilities().getVoicesList();
        String name = start.getVoice().isEmpty() ? voices.getFirst() : start.getVoice();
        if (!voices.contains(name)) {
            throw SegueException.invalid(
                    "voice", "There is no voice '%.80s'. The talker has %s.".formatted(name, voices));
        }
        return name;
    }

    private static Phrase phraseOf(SpeakRequest request) {
        if (!request.hasPhrase()) {
            throw SegueException.invalid("phrase", "After start, a Speak call takes only phrases.");
        }
        Phrase phrase = request.getPhrase();
        // Unsigned on the wire.
        if (phrase.getSkipFrames() < 0) {
            throw SegueException.invalid("skip_frames", "skip_frames is beyond any phrase's length.");
        }
        long chars = Stream.of(phrase.getPrecedingList(), phrase.getWordsList(), phrase.getFollowingList())
                .flatMap(List::stream)
                .mapToLong(word -> word.length() + 1)
                .sum();
        if (chars > MAX_PHRASE_CHARS) {
            throw SegueException.invalid(
                    "phrase",
                    "A phrase holds %d characters with its context; the most is %d."
                            .formatted(chars, MAX_PHRASE_CHARS));
        }
        return phrase;
    }

    private static float speedOf(SpeakStart start) {
        float speed = start.getSpeed() == 0 ? 1 : start.getSpeed();
        if (!(speed >= MIN_SPEED && speed <= MAX_SPEED)) {
            throw SegueException.invalid("speed", "speed must be from 0.25 to 4, not " + speed + ".");
        }
        return speed;
    }
}
