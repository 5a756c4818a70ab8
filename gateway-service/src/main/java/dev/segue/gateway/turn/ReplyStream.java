package dev.segue.gateway.turn;

import com.google.protobuf.ByteString;
import dev.segue.gateway.access.Attribution;
import dev.segue.gateway.pacing.Playhead;
import dev.segue.operations.memory.Allotment;
import dev.segue.proto.SegueException;
import dev.segue.v1.Audio;
import dev.segue.v1.Conversation;
import dev.segue.v1.GenerateResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * A running request, as its edge sees it: a stream of events whose last is {@code end}.
 *
 * <p>One thread reads it; any thread may close it, and the edge must, however things end. A reader that stays away for
 * the stalled client timeout is dropped.
 */
public final class ReplyStream implements AutoCloseable {
    /** Speech that is sent whole exists as samples, and again as the file or the message that is made of them. */
    private static final int WHOLE_COPIES = 2;

    private final Turn turn;
    private final Allotment.Lease memory;
    private final Outbox outbox;
    private final Tally tally;
    private final CompletableFuture<SegueException> dropped = new CompletableFuture<>();
    private volatile boolean watched = true;
    private boolean ended;
    private long seq;

    ReplyStream(Turn turn, Outbox outbox, boolean spoken, Allotment.Lease memory) {
        this.memory = memory;
        this.turn = turn;
        this.outbox = outbox;
        this.tally = new Tally(spoken);
    }

    /** The caller's id for the request, or the one made for it. It is safe in a header or a log. */
    public String id() {
        return turn.id();
    }

    public Playhead playhead() {
        return turn.playhead();
    }

    public Attribution attribution() {
        return turn.attribution();
    }

    /**
     * Waits until the request can no longer be refused. A failure after this is the terminal event.
     *
     * @throws SegueException if it was refused
     */
    public void awaitAccepted() {
        outbox.awaitAccepted();
    }

    /**
     * Waits for the next event. After an abort or a close, that is {@code end}, once every stage has let go.
     *
     * @throws SegueException if the request was refused, in place of any event
     */
    public GenerateResponse next() {
        return numbered(take());
    }

    /**
     * Reads the whole reply as one {@code end} event that also holds the audio, which is leased until the reply is closed.
     * Throws as {@link #next} does, and also if there is no room for it.
     */
    public GenerateResponse whole() {
        // What waits there is soon here, where it is counted twice over.
        outbox.release();
        List<ByteString> pcm = new ArrayList<>();
        Audio.Builder audio = Audio.newBuilder();
        GenerateResponse.Builder event = take();
        for (; !event.hasEnd(); event = take()) {
            if (event.hasAudio()) {
                lease((long) WHOLE_COPIES * event.getAudio().getSerializedSize());
                pcm.add(event.getAudio().getPcm());
                audio.addAllWords(event.getAudio().getWordsList());
            }
        }
        if (event.getEnd().hasAudioMetadata()) {
            event.getEndBuilder().setAudio(audio.setPcm(ByteString.copyFrom(pcm)));
        }
        return numbered(event);
    }

    /** The conversation as the filters have left it. For a request that has ended well. */
    public Conversation screened() {
        return turn.screened();
    }

    /** Runs {@code hangUp} if the reader is dropped for staying away. It should free a reader that is stuck writing. */
    public void onDropped(Consumer<SegueException> hangUp) {
        var _ = dropped.thenAccept(hangUp);
    }

    /** Aborts the request if it is still running, and returns once every stage has let go. */
    public void abortAndWait() {
        turn.abort();
        turn.awaitEnd();
    }

    /** For an edge that has read everything, and has a timeout of its own for passing it on. */
    public void stopWatchingReader() {
        watched = false;
    }

    /** Aborts the request if it is still running, without waiting. Closing again is harmless. */
    @Override
    public void close() {
        watched = false;
        turn.abort();
        outbox.release();
        memory.close();
    }

    boolean isWatched() {
        return watched;
    }

    long readerAwayNanos() {
        return outbox.readerAwayNanos();
    }

    void drop(SegueException why) {
        watched = false;
        turn.fail(why);
        outbox.discard();
        dropped.complete(why);
    }

    private void lease(long bytes) {
        try {
            memory.growOrClose(bytes);
        } catch (SegueException e) {
            turn.fail(e);
            throw e;
        }
    }

    private GenerateResponse.Builder take() {
        if (ended) {
            throw new IllegalStateException("The reply has ended.");
        }
        GenerateResponse event = outbox.take();
        GenerateResponse.Builder taken = event.toBuilder();
        ended = event.hasEnd();
        if (ended) {
            tally.sumUp(taken.getEndBuilder());
        } else {
            tally.count(event);
        }
        return taken;
    }

    private GenerateResponse numbered(GenerateResponse.Builder event) {
        return event.setRequestId(id()).setSeq(seq++).build();
    }
}
