package dev.segue.gateway.edge.grpc;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.segue.gateway.session.Session;
import dev.segue.gateway.session.Sessions;
import dev.segue.proto.SegueException;
import dev.segue.v1.ConverseRequest;
import dev.segue.v1.ConverseResponse;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** One {@code Converse} call. Its messages are the session's own, so it only carries them, with flow control. */
final class ConverseCall implements StreamObserver<ConverseRequest> {
    private final Session session;
    private final ServerCallStreamObserver<ConverseResponse> call;

    /** Holds the one command that was asked for, and then perhaps the end of the input. */
    private final BlockingQueue<Optional<ConverseRequest>> commands = new LinkedBlockingQueue<>();

    private ConverseCall(Session session, ServerCallStreamObserver<ConverseResponse> call) {
        this.session = session;
        this.call = call;
    }

    static StreamObserver<ConverseRequest> open(Sessions sessions, StreamObserver<ConverseResponse> responses) {
        Session session;
        try {
            session = sessions.open(Doorman.team(), CallHeaders.model(), CallHeaders.traceparent());
        } catch (SegueException e) {
            responses.onError(e.toStatus());
            return new Ignored();
        }
        ConverseCall converse = new ConverseCall(session, (ServerCallStreamObserver<ConverseResponse>) responses);
        converse.call.disableAutoRequest();
        EventWriter<ConverseResponse> writer = new EventWriter<>(responses, converse::hangUp);
        session.onDropped(writer::fail);
        // A call's callbacks run one at a time, so waiting in one would keep out the very ones that end the wait.
        Thread.startVirtualThread(converse::submitCommands);
        Thread.startVirtualThread(() -> converse.relayEvents(writer));
        return converse;
    }

    @Override
    public void onNext(ConverseRequest command) {
        commands.add(Optional.of(command));
    }

    @Override
    public void onCompleted() {
        commands.add(Optional.empty());
    }

    @Override
    public void onError(Throwable error) {
        hangUp();
    }

    private void submitCommands() {
        for (Optional<ConverseRequest> next = nextCommand(); next.isPresent(); next = nextCommand()) {
            session.submit(next.get());
        }
        session.endInput();
    }

    private Optional<ConverseRequest> nextCommand() {
        call.request(1);
        return Uninterruptibles.takeUninterruptibly(commands);
    }

    private void relayEvents(EventWriter<ConverseResponse> writer) {
        try {
            Optional<ConverseResponse> event = session.next();
            while (event.isPresent() && writer.write(event.get())) {
                event = session.next();
            }
            writer.complete();
        } catch (RuntimeException e) {
            writer.fail(SegueException.from(e));
        } finally {
            hangUp();
        }
    }

    private void hangUp() {
        session.close();
        commands.add(Optional.empty());
    }

    private static final class Ignored implements StreamObserver<ConverseRequest> {
        @Override
        public void onNext(ConverseRequest command) {}

        @Override
        public void onCompleted() {}

        @Override
        public void onError(Throwable error) {}
    }
}
