package dev.segue.talker.planned;

import com.google.protobuf.ByteString;
import dev.segue.media.Pcm16;
import dev.segue.media.Resampler;
import dev.segue.models.onnx.RunControl;
import dev.segue.talker.Synthesiser;
import dev.segue.talker.sound.Loudness;
import dev.segue.v1.Phrase;
import dev.segue.v1.PhrasePlan;
import dev.segue.v1.WordSpan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** One phrase on its way to 24 kHz PCM. Its samples depend on the voice, the delivery and the phrase alone. */
final class PhraseSpeech implements Synthesiser.Spoken {

    /**
     * A voice leaves only about 100 ms after a sentence, less than at its own commas. The pause added to that grows
     * with the phrase, as a speaker's does, so that a run of short sentences is not drawn out.
     */
    private static final double PAUSE_SHARE = 0.05;

    private static final double MAX_PAUSE_S = 0.25;

    /** More samples than the resampler reads around one that it makes. */
    private static final int RESAMPLER_REACH = 1024;

    /** Runs native work, in turn with other calls'. */
    interface Compute {
        <T> T run(Supplier<T> work);
    }

    private final Track track;
    private final Resampler resampler;
    private final Resampler.Stream stream;
    private final Compute compute;
    private final RunControl control;
    private final PhrasePlan plan;
    private final long skipFrames;
    private final int pauseSamples;
    private long samplesIn;
    private long framesOut;

    private PhraseSpeech(
            Speaker speaker, Phrase phrase, List<Take> takes, boolean pauses, Compute compute, RunControl control) {
        this.compute = compute;
        int rateHz = speaker.voice().sampleRateHz();
        this.track = new Track(takes, rateHz);
        this.resampler = speaker.resampler();
        this.stream = resampler.stream();
        this.control = control;
        this.skipFrames = phrase.getSkipFrames();
        long trimmed = phrase.getIndex() == 0 ? track.trimSilence(control) : 0;
        long length = takes.stream().mapToLong(Take::length).sum() - trimmed;
        pauseSamples = pauses ? (int) Math.min(PAUSE_SHARE * length, MAX_PAUSE_S * rateHz) : 0;
        plan = PhrasePlan.newBuilder()
                .setIndex(phrase.getIndex())
                .setFrames(resampler.outputLength(length + pauseSamples))
                .addAllWords(wordSpans(takes, phrase.getWordsCount(), trimmed))
                .build();
    }

    /**
     * Plans a phrase. A reply's first phrase is planned and its first window made in one turn of {@code compute}, so
     * that no other call's work comes between them.
     */
    static PhraseSpeech plan(Speaker speaker, Delivery reply, Phrase phrase, Compute compute, RunControl control) {
        PlannedVoice voice = speaker.voice();
        List<Passage> passages = Passage.of(phrase, voice::sounds);
        Delivery delivery = reply.part(phrase.getIndex());
        List<Take> takes = new ArrayList<>();
        // Later passages first, keeping only their timing: a phrase of any length then holds one plan at a time.
        for (int i = passages.size() - 1; i > 0; i--) {
            Passage passage = passages.get(i);
            Delivery part = delivery.part(i);
            takes.addFirst(compute.run(() -> new Take(voice, passage, part, false, control)));
            takes.getFirst().release();
        }
        boolean pauses =
                !passages.isEmpty() && passages.getLast().terms().getLast().endsClause();
        return compute.run(() -> {
            if (!passages.isEmpty()) {
                takes.addFirst(new Take(voice, passages.getFirst(), delivery.part(0), phrase.getIndex() == 0, control));
            }
            return new PhraseSpeech(speaker, phrase, takes, pauses, compute, control);
        });
    }

    @Override
    public PhrasePlan plan() {
        return plan;
    }

    @Override
    public boolean hasNext() {
        return Math.max(framesOut, skipFrames) < plan.getFrames();
    }

    /** The next window's PCM, which is empty if a lost replica had sent it all. */
    @Override
    public ByteString next() {
        float[] samples;
        if (resampler.outputLength(samplesIn + track.nextLength() + RESAMPLER_REACH) <= skipFrames) {
            samples = new float[track.nextLength()];
            track.skip();
        } else {
            samples = track.isReady() ? track.next(control) : compute.run(() -> track.next(control));
        }
        samplesIn += samples.length;
        ByteString pcm = encode(stream.push(samples));
        if (track.hasNext()) {
            return pcm;
        }
        return pcm.concat(encode(stream.push(new float[pauseSamples]))).concat(encode(stream.finish()));
    }

    private ByteString encode(float[] frames) {
        int from = Math.clamp(skipFrames - framesOut, 0, frames.length);
        framesOut += frames.length;
        for (int i = from; i < frames.length; i++) {
            frames[i] = Loudness.limit(frames[i]);
        }
        return ByteString.copyFrom(Pcm16.encode(frames, from, frames.length - from));
    }

    /** A word with no sound has an empty span where the word before it ends. */
    private List<WordSpan> wordSpans(List<Take> takes, int words, long trimmed) {
        List<WordSpan> spans = new ArrayList<>();
        long offset = -trimmed;
        for (Take take : takes) {
            for (Take.Span term : take.spans()) {
                padTo(spans, term.word());
                long start = term.word() < spans.size()
                        ? spans.removeLast().getStartFrame()
                        : frameAt(offset + term.start());
                spans.add(span(start, frameAt(offset + term.end())));
            }
            offset += take.length();
        }
        padTo(spans, words);
        return spans;
    }

    private long frameAt(long sample) {
        return resampler.outputLength(Math.max(0, sample));
    }

    private static void padTo(List<WordSpan> spans, int size) {
        while (spans.size() < size) {
            long end = spans.isEmpty() ? 0 : spans.getLast().getEndFrame();
            spans.add(span(end, end));
        }
    }

    private static WordSpan span(long start, long end) {
        return WordSpan.newBuilder().setStartFrame(start).setEndFrame(end).build();
    }
}
