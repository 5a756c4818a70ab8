package dev.segue.gateway.edge.grpc;

import dev.segue.gateway.access.Attribution;
import dev.segue.gateway.edge.Aborts;
import dev.segue.gateway.session.Sessions;
import dev.segue.gateway.telemetry.Refusals;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.gateway.turn.ReplyStream;
import dev.segue.gateway.turn.Switchboard;
import dev.segue.gateway.turn.TurnOptions;
import dev.segue.proto.SegueException;
import dev.segue.v1.AbortRequest;
import dev.segue.v1.AbortResponse;
import dev.segue.v1.ConverseRequest;
import dev.segue.v1.ConverseResponse;
import dev.segue.v1.GatewayServiceGrpc;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.GenerateResponse;
import dev.segue.v1.GetStatusRequest;
import dev.segue.v1.GetStatusResponse;
import io.grpc.BindableService;
import io.grpc.ServerInterceptors;
import io.grpc.ServerServiceDefinition;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.function.Supplier;

/** {@code segue.v1.GatewayService}. Its messages are the pipeline's own, so there is nothing to translate. */
final class GatewayService implements GatewayServiceGrpc.AsyncService, BindableService {
    private final Switchboard switchboard;
    private final Sessions sessions;
    private final Aborts aborts;

    private final Refusals refusals;

    GatewayService(Switchboard switchboard, Sessions sessions, Aborts aborts, Refusals refusals) {
        this.refusals = refusals;
        this.switchboard = switchboard;
        this.sessions = sessions;
        this.aborts = aborts;
    }

    @Override
    public ServerServiceDefinition bindService() {
        return ServerInterceptors.intercept(GatewayServiceGrpc.bindService(this), new CallHeaders());
    }

    @Override
    public void generate(GenerateRequest request, StreamObserver<GenerateResponse> responses) {
        boolean streamed = switchboard.plan().asyncChunk();
        Attribution whose = Attribution.of(Doorman.team());
        ReplyStream reply;
        try {
            Pipeline pipeline = switchboard.pipeline(
                    Doorman.team(), request.getModel().isEmpty() ? CallHeaders.model() : request.getModel());
            whose = pipeline.attribution();
            reply = pipeline.start(
                    request, (streamed ? TurnOptions.STREAMED : TurnOptions.WHOLE).inTrace(CallHeaders.traceparent()));
        } catch (SegueException e) {
            refusals.overGrpc(whose, "", e.failure());
            responses.onError(e.toStatus());
            return;
        }
        EventWriter<GenerateResponse> writer = new EventWriter<>(responses, reply::close);
        // What has been written is in the transport's buffers, and stays leased, until the caller has taken it.
        ((ServerCallStreamObserver<GenerateResponse>) responses).setOnCloseHandler(reply::close);
        reply.onDropped(writer::fail);
        CallHeaders.sendRequestId(reply.id());
        // A call's callbacks run one at a time, so waiting here would keep out the very ones that end the wait.
        Thread.startVirtualThread(() -> relay(reply, streamed, writer));
    }

    @Override
    public StreamObserver<ConverseRequest> converse(StreamObserver<ConverseResponse> responses) {
        return ConverseCall.open(sessions, responses);
    }

    @Override
    public void abort(AbortRequest request, StreamObserver<AbortResponse> response) {
        String id = request.getRequestId();
        answer(
                response,
                () -> AbortResponse.newBuilder()
                        .setAborted(
                                request.getOnlyHere()
                                        ? switchboard.abort(Doorman.team(), id)
                                        : aborts.abort(Doorman.team(), id))
                        .build());
    }

    @Override
    public void getStatus(GetStatusRequest request, StreamObserver<GetStatusResponse> response) {
        answer(response, () -> switchboard.status(Doorman.team()));
    }

    private void relay(ReplyStream reply, boolean streamed, EventWriter<GenerateResponse> writer) {
        try {
            GenerateResponse event;
            do {
                event = streamed ? reply.next() : reply.whole();
            } while (writer.write(event) && !event.hasEnd());
            writer.complete();
        } catch (RuntimeException e) {
            SegueException why = SegueException.from(e);
            reply.close();
            refusals.overGrpc(reply.attribution(), reply.id(), why.failure());
            writer.fail(why);
        }
    }

    private <T> void answer(StreamObserver<T> response, Supplier<T> answer) {
        try {
            response.onNext(answer.get());
            response.onCompleted();
        } catch (SegueException e) {
            refusals.overGrpc(Attribution.of(Doorman.team()), "", e.failure());
            response.onError(e.toStatus());
        }
    }
}
