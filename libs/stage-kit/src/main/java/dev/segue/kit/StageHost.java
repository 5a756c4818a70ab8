package dev.segue.kit;

import dev.segue.deployment.plan.ModelPair;
import dev.segue.v1.ReplicaStatus;
import io.grpc.ServerServiceDefinition;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.protobuf.services.HealthStatusManager;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A loaded stage with everything that makes it a replica, as services that any gRPC server can carry. */
public final class StageHost implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(StageHost.class);

    /** Stopped calls let go within a tenth of a second; this is for an engine that has hung. */
    private static final long STOP_MILLIS = 5_000;

    private final Stage<?, ?> stage;
    private final Admission admission;
    private final Reporter reporter;
    private final ReportService reports;
    private final HealthStatusManager health = new HealthStatusManager();

    public StageHost(StageContext context, int generation, ModelPair pair, Stage<?, ?> stage) {
        this.stage = stage;
        admission = new Admission(context.plan().role().label(), context.plan().limits());
        reporter = new Reporter(context.plan(), generation, pair, stage, admission);
        reports = new ReportService(reporter, context.cores());
        health.setStatus(stage.method().service().getName(), ServingStatus.SERVING);
    }

    /** The stage's own service, StageService and health. */
    public List<ServerServiceDefinition> services() {
        return List.of(workService(), reportService(), healthService());
    }

    ReplicaStatus status() {
        return reporter.report().getStatus();
    }

    ServerServiceDefinition workService() {
        return bind(stage);
    }

    ServerServiceDefinition reportService() {
        return reports.bindService();
    }

    ServerServiceDefinition healthService() {
        return health.getHealthService().bindService();
    }

    /** Turns unready, refuses new calls, and gives the running ones up to {@code timeout} to finish. */
    public void drain(Duration timeout) {
        reporter.markDraining();
        health.enterTerminalState();
        reports.beat();
        admission.close();
        if (!awaitIdle(timeout.toMillis())) {
            log.warn(
                    "Calls are still running after {} s of draining; their gateways will move them",
                    timeout.toSeconds());
        }
        reports.close();
    }

    /** Frees the backend. Shut the server down first, which stops any call that is left. */
    @Override
    public void close() {
        admission.close();
        reports.close();
        if (awaitIdle(STOP_MILLIS)) {
            stage.close();
        } else {
            log.warn("A stopped call is still computing, so the backend is left for the operating system to free");
        }
    }

    private boolean awaitIdle(long timeoutMillis) {
        try {
            return admission.awaitEmpty(timeoutMillis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private <I, O> ServerServiceDefinition bind(Stage<I, O> typed) {
        ServerServiceDefinition.Builder service =
                ServerServiceDefinition.builder(typed.method().service().getName());
        typed.otherMethods().forEach(service::addMethod);
        return service.addMethod(
                        typed.method().descriptor(),
                        ServerCalls.asyncBidiStreamingCall(
                                output -> new CallAdapter<>(typed, admission, (ServerCallStreamObserver<O>) output)))
                .build();
    }
}
