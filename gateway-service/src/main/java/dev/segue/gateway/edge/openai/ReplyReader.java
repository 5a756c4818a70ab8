package dev.segue.gateway.edge.openai;

import dev.segue.gateway.edge.http.HttpCall;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.gateway.turn.ReplyStream;
import dev.segue.gateway.turn.TurnOptions;
import dev.segue.proto.SegueException;
import dev.segue.v1.End;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.GenerateResponse;
import java.util.function.Consumer;

/** The reply to one call, read in one of two ways. Both throw if it is refused or fails, and return if it is aborted. */
final class ReplyReader {
    private final ReplyStream reply;
    private final boolean inPieces;

    private ReplyReader(ReplyStream reply, boolean inPieces) {
        this.reply = reply;
        this.inPieces = inPieces;
    }

    /** Starts the request under the call's id, and waits until it can no longer be refused. */
    static ReplyReader accepted(
            Pipeline pipeline, HttpCall call, GenerateRequest.Builder request, TurnOptions options) {
        boolean inPieces = pipeline.plan().asyncChunk();
        ReplyStream reply = call.own(pipeline.start(
                request.setRequestId(call.requestId()).build(),
                options.inTrace(call.headers().getFirst("traceparent"))));
        reply.awaitAccepted();
        return new ReplyReader(reply, inPieces);
    }

    static TurnOptions options(Pipeline pipeline, boolean stream) {
        return stream && pipeline.plan().asyncChunk() ? TurnOptions.STREAMED : TurnOptions.WHOLE;
    }

    /** False with {@code async_chunk: false}, when even a stream carries the reply {@link #whole}. */
    boolean comesInPieces() {
        return inPieces;
    }

    /** Passes on each event but the last, which it returns. */
    End relay(Consumer<GenerateResponse> each) {
        GenerateResponse event = reply.next();
        for (; !event.hasEnd(); event = reply.next()) {
            each.accept(event);
        }
        return outcome(event);
    }

    End whole() {
        return outcome(reply.whole());
    }

    /** From here on the call's own timeout applies, so the time that a long response takes is not held against it. */
    private End outcome(GenerateResponse last) {
        reply.stopWatchingReader();
        if (last.getEnd().hasFailure()) {
            throw new SegueException(last.getEnd().getFailure());
        }
        return last.getEnd();
    }
}
