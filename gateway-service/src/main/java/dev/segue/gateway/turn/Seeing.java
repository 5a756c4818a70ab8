package dev.segue.gateway.turn;

import dev.segue.gateway.routing.StageCall;
import dev.segue.gateway.turn.ValidRequest.Placed;
import dev.segue.operations.memory.Allotment;
import dev.segue.proto.SegueException;
import dev.segue.proto.StageMethod;
import dev.segue.v1.EncodeRequest;
import dev.segue.v1.EncodeResponse;
import dev.segue.v1.FailureCode;
import dev.segue.v1.Fill;
import java.util.List;
import java.util.Optional;

/** The vision stage's part of a turn: each image, and each recording that the model takes itself, becomes views. They go to the thinker one by one. */
final class Seeing implements Runnable {
    private final Lane lane;
    private final List<Placed<EncodeRequest>> media;
    private final Feed<Fill> fills;
    private final Allotment.Lease memory;
    private int passedOn;

    /** The fills are kept for a thinker that takes over, so {@code memory} grows by each. */
    Seeing(Lane lane, List<Placed<EncodeRequest>> media, Feed<Fill> fills, Allotment.Lease memory) {
        this.lane = lane;
        this.media = media;
        this.memory = memory;
        this.fills = fills;
    }

    @Override
    public void run() {
        for (Placed<EncodeRequest> medium : media) {
            passedOn = 0;
            try {
                lane.call(StageMethod.ENCODE, call -> encode(call, medium), _ -> true);
            } catch (SegueException e) {
                throw e.code() == FailureCode.FAILURE_CODE_INVALID_REQUEST
                                && medium.media().hasImage()
                        ? new SegueException(e.failure().toBuilder()
                                .setImageSha256(Images.sha256(medium.media().getImage()))
                                .build())
                        : e;
            }
        }
        lane.done();
        fills.end();
    }

    /** A replica that takes over makes the same views again, so those that were passed on are skipped. */
    private void encode(StageCall<EncodeRequest, EncodeResponse> call, Placed<EncodeRequest> medium) {
        call.hasWork(true);
        call.send(medium.media());
        call.endInput();
        int made = 0;
        for (Optional<EncodeResponse> next = call.next(); next.isPresent(); next = call.next()) {
            EncodeResponse message = next.get();
            // Before the thinker gets the last view, so that it prefills it on every core.
            call.hasWork(message.getView().getIndex() + 1 < message.getView().getCount());
            if (++made > passedOn) {
                passedOn = made;
                memory.growOrClose(message.getSerializedSize());
                Fill.Builder fill = Fill.newBuilder().setPlace(medium.place());
                fills.add((message.hasView() ? fill.setView(message.getView()) : fill.setUpright(message.getUpright()))
                        .build());
            }
        }
    }
}
