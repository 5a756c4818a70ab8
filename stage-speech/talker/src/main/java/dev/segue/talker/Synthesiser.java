package dev.segue.talker;

import com.google.protobuf.ByteString;
import dev.segue.kit.Call;
import dev.segue.kit.StageFacts;
import dev.segue.v1.Phrase;
import dev.segue.v1.PhrasePlan;
import java.util.Optional;
import java.util.function.Supplier;

/** What a talker's backend does. {@link TalkerStage} adds the protocol, credit and aborts. */
public interface Synthesiser extends AutoCloseable {
    /** Of the mono PCM16 that every backend gives. */
    int RATE_HZ = 24_000;

    /** Its abilities name the voices, and say whether it resumes, times words and clones. */
    StageFacts facts();

    /** Gets ready for one reply, or refuses its voice. Work is done on behalf of {@code call}, and stops with it. */
    Reading begin(Call<?, ?> call, Manner manner);

    @Override
    void close();

    /**
     * How a reply is to be said.
     *
     * @param voice one of the backend's own, unless there is a reference
     * @param reference fetches the audio file of a cloned voice. It may be asked once, within {@link #begin}
     */
    record Manner(String voice, Optional<Supplier<ByteString>> reference, float speed, long seed) {}

    /** One reply, a phrase at a time. */
    interface Reading extends AutoCloseable {
        /** The phrase before it has been read to its end. */
        Spoken say(Phrase phrase);

        @Override
        default void close() {}
    }

    /** One phrase, made as it is read. */
    interface Spoken {
        PhrasePlan plan();

        boolean hasNext();

        /** Makes a little more. It may be empty, unless it is the last of an open-ended phrase. */
        ByteString next();
    }
}
