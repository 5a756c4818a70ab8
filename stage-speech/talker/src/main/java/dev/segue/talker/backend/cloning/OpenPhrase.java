package dev.segue.talker.backend.cloning;

import com.google.common.base.Splitter;
import com.google.common.primitives.Floats;
import com.google.protobuf.ByteString;
import dev.segue.media.Pcm16;
import dev.segue.media.Resampler;
import dev.segue.talker.Synthesiser;
import dev.segue.talker.sound.Tempo;
import dev.segue.v1.Phrase;
import dev.segue.v1.PhrasePlan;
import java.util.ArrayList;
import java.util.List;

/** A phrase whose length is not known until it has been said. */
final class OpenPhrase implements Synthesiser.Spoken {
    /** About 15 s. The models stop at a number of frames, and skip words well before it. */
    private static final int MAX_PART_CHARS = 240;

    /** A twentieth of a second, which also gives the last window something to hold. */
    private static final int PAUSE_FRAMES = Synthesiser.RATE_HZ / 20;

    /** Says one text at a time. */
    interface Source {
        void begin(String text, int part);

        boolean isOver();

        float[] step();
    }

    private final PhrasePlan plan;
    private final List<String> parts = new ArrayList<>();
    private final Source source;
    private final Resampler.Stream resampler;
    private final float speed;
    private int begun;
    private boolean ended;

    OpenPhrase(Phrase phrase, Source source, Resampler.Stream resampler, float speed) {
        this.source = source;
        this.resampler = resampler;
        this.speed = speed;
        for (String word : Splitter.on(' ').omitEmptyStrings().split(String.join(" ", phrase.getWordsList()))) {
            parts.add(
                    !parts.isEmpty() && parts.getLast().length() + word.length() < MAX_PART_CHARS
                            ? parts.removeLast() + " " + word
                            : word);
        }
        parts.removeIf(part -> part.codePoints().noneMatch(Character::isLetterOrDigit));
        ended = parts.isEmpty();
        plan = PhrasePlan.newBuilder()
                .setIndex(phrase.getIndex())
                .setOpenEnded(!ended)
                .build();
    }

    @Override
    public PhrasePlan plan() {
        return plan;
    }

    @Override
    public boolean hasNext() {
        return !ended;
    }

    @Override
    public ByteString next() {
        if (begun > 0 && !source.isOver()) {
            return atSpeed(resampler.push(source.step()));
        }
        if (begun < parts.size()) {
            source.begin(parts.get(begun), begun++);
            return ByteString.EMPTY;
        }
        ended = true;
        return atSpeed(Floats.concat(resampler.finish(), new float[PAUSE_FRAMES]));
    }

    /** None of these models can be told a speed. */
    private ByteString atSpeed(float[] samples) {
        return samples.length == 0
                ? ByteString.EMPTY
                : ByteString.copyFrom(Pcm16.encode(
                        Tempo.to(Math.max(1, Math.round(samples.length / speed)), samples, Synthesiser.RATE_HZ)));
    }
}
