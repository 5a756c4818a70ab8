package dev.segue.gateway.bench;

import dev.segue.gateway.testing.Requests;
import dev.segue.v1.ConverseRequest;
import dev.segue.v1.ConverseResponse;
import dev.segue.v1.FinishReason;
import dev.segue.v1.GatewayServiceGrpc;
import dev.segue.v1.StartReply;
import io.grpc.Channel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** Live sessions, each on a connection of its own, that type a question every minute and play its 10 s of reply. */
final class Audience {
    /** {@code waitS} is until the first sound, and {@code stalledS} is the silence after it. */
    record Heard(boolean whole, double waitS, double stalledS) {}

    static final Duration PERIOD = Duration.ofMinutes(1);

    /** The stand-ins say it back, at four words a second. */
    private static final String QUESTION =
            "We left the house early, and went past a farm. ".repeat(4).strip();

    private static final double BYTES_PER_NANO = 48_000 / 1e9;

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final List<Heard> heard = new ArrayList<>();
    private final int port;
    private int size;

    Audience(int port) {
        this.port = port;
    }

    /** The newcomers arrive over one period. */
    void growTo(int listeners) {
        for (; size < listeners; size++) {
            long delayNanos = ThreadLocalRandom.current().nextLong(PERIOD.toNanos());
            var _ = timer.scheduleAtFixedRate(new Hearer()::ask, delayNanos, PERIOD.toNanos(), TimeUnit.NANOSECONDS);
        }
    }

    /** The turns that have ended since the last call. */
    synchronized List<Heard> take() {
        List<Heard> turns = List.copyOf(heard);
        heard.clear();
        return turns;
    }

    private synchronized void record(Heard turn) {
        heard.add(turn);
    }

    private final class Hearer implements StreamObserver<ConverseResponse> {
        private final Channel channel = ManagedChannelBuilder.forAddress("127.0.0.1", port)
                .usePlaintext()
                .directExecutor()
                .build();
        private StreamObserver<ConverseRequest> session;
        private long heardUntilNanos;
        private long waitNanos;
        private long stalledNanos;

        synchronized void ask() {
            if (session == null) {
                session = GatewayServiceGrpc.newStub(channel).converse(this);
            }
            heardUntilNanos = System.nanoTime();
            waitNanos = stalledNanos = 0;
            ConverseRequest.Builder question = ConverseRequest.newBuilder();
            question.getAddItemBuilder().getItemBuilder().getMessageBuilder().addParts(Requests.text(QUESTION));
            session.onNext(question.build());
            session.onNext(ConverseRequest.newBuilder()
                    .setRespond(StartReply.getDefaultInstance())
                    .build());
        }

        @Override
        public synchronized void onNext(ConverseResponse event) {
            if (event.getPiece().hasAudio()) {
                play(event.getPiece().getAudio().getPcm().size());
            } else if (event.hasReplyEnded() || event.hasRefused()) {
                boolean whole = event.getReplyEnded().getFinishReason() == FinishReason.FINISH_REASON_STOP;
                record(new Heard(whole, waitNanos / 1e9, stalledNanos / 1e9));
            }
        }

        @Override
        public synchronized void onError(Throwable error) {
            session = null;
            record(new Heard(false, 0, 0));
        }

        @Override
        public void onCompleted() {
            onError(new IllegalStateException("The session ended."));
        }

        private void play(int bytes) {
            long gapNanos = Math.max(0, System.nanoTime() - heardUntilNanos);
            if (waitNanos == 0) {
                waitNanos = gapNanos;
            } else {
                stalledNanos += gapNanos;
            }
            heardUntilNanos += gapNanos + (long) (bytes / BYTES_PER_NANO);
        }
    }
}
