package dev.segue.gateway.routing;

import dev.segue.v1.ListenRequest;
import dev.segue.v1.ListenResponse;
import dev.segue.v1.TranscriberServiceGrpc;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;

/** A stream of questions about live audio. It is plain gRPC, with one answer to each message, and takes no slot. */
final class ListenCall extends ReplicaCall<ListenRequest, ListenResponse> {
    ListenCall(Replica replica) {
        super(replica, replica.channel.newCall(TranscriberServiceGrpc.getListenMethod(), CallOptions.DEFAULT));
        wire.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onMessage(ListenResponse answer) {
                        deliver(answer);
                    }

                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        fail(new ReplicaLost("its call ended as " + status.getCode()));
                    }
                },
                new Metadata());
    }

    /** Throws as {@link #next} does. */
    ListenResponse ask(ListenRequest message) {
        wire.request(1);
        send(message);
        return next().orElseThrow();
    }

    @Override
    public void close() {
        abort();
        replica.forget(this);
    }

    @Override
    void signalAbort() {
        wire.cancel("there is nothing more to hear", null);
    }

    @Override
    boolean isComputing() {
        return false;
    }
}
