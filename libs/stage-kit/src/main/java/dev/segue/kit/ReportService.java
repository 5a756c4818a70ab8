package dev.segue.kit;

import dev.segue.v1.DescribeRequest;
import dev.segue.v1.DescribeResponse;
import dev.segue.v1.StageServiceGrpc;
import dev.segue.v1.WatchRequest;
import dev.segue.v1.WatchResponse;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Serves Describe and the heartbeats, on threads that never wait for compute. */
final class ReportService extends StageServiceGrpc.StageServiceImplBase implements AutoCloseable {
    /** Four beats fit in the second of silence that a gateway takes for death. */
    private static final long HEARTBEAT_MILLIS = 250;

    private final Reporter reporter;
    private final Cores cores;
    private final Set<Watcher> watchers = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService heart = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("heartbeat").daemon().factory());
    private final Future<?> beating;

    ReportService(Reporter reporter, Cores cores) {
        this.reporter = reporter;
        this.cores = cores;
        beating = heart.scheduleWithFixedDelay(this::beat, HEARTBEAT_MILLIS, HEARTBEAT_MILLIS, TimeUnit.MILLISECONDS);
    }

    @Override
    public void describe(DescribeRequest request, StreamObserver<DescribeResponse> response) {
        response.onNext(reporter.report());
        response.onCompleted();
    }

    @Override
    public StreamObserver<WatchRequest> watch(StreamObserver<WatchResponse> responses) {
        Watcher watcher = new Watcher((ServerCallStreamObserver<WatchResponse>) responses);
        watchers.add(watcher);
        watcher.beat();
        return watcher;
    }

    /** Sends a heartbeat now. */
    void beat() {
        watchers.forEach(Watcher::beat);
    }

    @Override
    public void close() {
        beating.cancel(false);
        heart.shutdown();
        watchers.forEach(Watcher::onCompleted);
    }

    private final class Watcher implements StreamObserver<WatchRequest> {
        private final ServerCallStreamObserver<WatchResponse> output;
        private String reportedState = "";
        private int beatsToSkip;
        private int skipped;
        private boolean ended;

        Watcher(ServerCallStreamObserver<WatchResponse> output) {
            this.output = output;
            output.setOnCancelHandler(this::leave);
        }

        /** A plain beat is dropped while the gateway is not reading, so none pile up. */
        synchronized void beat() {
            String state = reporter.state();
            boolean news = !state.equals(reportedState);
            if (ended || !(news || (skipped++ >= beatsToSkip && output.isReady()))) {
                return;
            }
            skipped = 0;
            WatchResponse.Builder beat = WatchResponse.newBuilder().setCalls(reporter.calls());
            if (news) {
                beat.setReport(reporter.report());
                reportedState = state;
            }
            output.onNext(beat.build());
        }

        @Override
        public synchronized void onNext(WatchRequest request) {
            beatsToSkip = request.getSkippedBeats();
            cores.busyNeighbours(request.getBusyNeighbours());
        }

        @Override
        public void onError(Throwable error) {
            leave();
        }

        @Override
        public synchronized void onCompleted() {
            if (!ended) {
                leave();
                output.onCompleted();
            }
        }

        private synchronized void leave() {
            ended = true;
            watchers.remove(this);
            cores.busyNeighbours(0);
        }
    }
}
