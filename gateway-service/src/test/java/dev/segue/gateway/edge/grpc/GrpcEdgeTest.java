package dev.segue.gateway.edge.grpc;

import static dev.segue.gateway.testing.Pipelines.assertHoldsNothing;
import static dev.segue.gateway.testing.Pipelines.awaitStatus;
import static dev.segue.gateway.testing.Requests.ask;
import static dev.segue.gateway.testing.Requests.everything;
import static dev.segue.gateway.testing.Requests.image;
import static dev.segue.gateway.testing.Requests.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.collect.Iterators;
import dev.segue.deployment.StageRole;
import dev.segue.gateway.testing.FakeMesh;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.Gate;
import dev.segue.gateway.testing.Pipelines;
import dev.segue.proto.SegueException;
import dev.segue.v1.AbortRequest;
import dev.segue.v1.FinishReason;
import dev.segue.v1.GatewayServiceGrpc;
import dev.segue.v1.GatewayServiceGrpc.GatewayServiceBlockingStub;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.GenerateResponse;
import dev.segue.v1.GetStatusRequest;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.stub.MetadataUtils;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class GrpcEdgeTest {
    @AutoClose
    private static final FakeMesh mesh = new FakeMesh(FakeStages.YAML, Map.of("SEGUE_API_KEY", "open sesame"));

    @AutoClose("shutdownNow")
    private final ManagedChannel channel = ManagedChannelBuilder.forAddress("127.0.0.1", mesh.grpcPort())
            .usePlaintext()
            .build();

    private final GatewayServiceBlockingStub gateway = withKey("open sesame");

    @Test
    void everyCallButHealthNeedsTheKey() {
        var status = GetStatusRequest.getDefaultInstance();

        assertThat(codeOf(() -> GatewayServiceGrpc.newBlockingStub(channel).getStatus(status)))
                .isEqualTo(Status.Code.UNAUTHENTICATED);
        assertThat(codeOf(() -> withKey("open").getStatus(status))).isEqualTo(Status.Code.UNAUTHENTICATED);
        assertThat(gateway.getStatus(status).getStagesCount()).isEqualTo(4);
        assertThat(HealthGrpc.newBlockingStub(channel)
                        .check(HealthCheckRequest.getDefaultInstance())
                        .getStatus())
                .isEqualTo(ServingStatus.SERVING);
    }

    @Test
    void aStagesRefusalIsAStatusWithItsFailure() {
        Throwable refusal = catchThrowable(
                () -> gateway.generate(ask(image("broken")).build()).next());

        assertThat(Status.fromThrowable(refusal).getCode()).isEqualTo(Status.Code.INVALID_ARGUMENT);
        assertThat(SegueException.from(refusal).failure().getParam()).isEqualTo("image");
    }

    @Test
    void aFileFarOverGrpcsUsualCapPassesEveryHop() {
        var events = gateway.generate(ask(image("big\n" + "x".repeat(30 << 20))).build());

        assertThat(Iterators.getLast(events).getEnd().getText()).startsWith("big x");
    }

    @Test
    void aRequestThatHasSentNothingCanBeAbortedByTheIdInItsHeaders() {
        Gate gate = mesh.stages.thinker.holdAfter(0);
        CompletableFuture<String> id = new CompletableFuture<>();
        CompletableFuture<GenerateResponse> first = new CompletableFuture<>();
        ClientCall<GenerateRequest, GenerateResponse> call =
                gateway.getChannel().newCall(GatewayServiceGrpc.getGenerateMethod(), CallOptions.DEFAULT);
        call.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onHeaders(Metadata headers) {
                        id.complete(headers.get(Metadata.Key.of("x-request-id", Metadata.ASCII_STRING_MARSHALLER)));
                    }

                    @Override
                    public void onMessage(GenerateResponse event) {
                        first.complete(event);
                    }
                },
                new Metadata());
        call.sendMessage(ask(text("one")).build());
        call.halfClose();
        call.request(2);
        gate.awaitReached();

        assertThat(gateway.abort(AbortRequest.newBuilder()
                                .setRequestId(id.join())
                                .build())
                        .getAborted())
                .isTrue();

        assertHoldsNothing(mesh.switchboard());
        assertThat(first.join().getEnd().getFinishReason()).isEqualTo(FinishReason.FINISH_REASON_ABORT);
    }

    @ParameterizedTest
    @FieldSource("dev.segue.gateway.testing.FakeStages#ROLES")
    void cancellingStopsEveryStage(StageRole role) throws Exception {
        Gate gate = mesh.stages.stage(role).holdAfter(1);
        try (Context.CancellableContext context = Context.current().withCancellation()) {
            var _ = context.call(() -> gateway.generate(everything().build()));
            gate.awaitReached();
        }

        awaitStatus(mesh.switchboard(), Pipelines::holdsNothing);
        assertThat(gate.isHolding()).isFalse();
    }

    @ParameterizedTest
    @FieldSource("dev.segue.gateway.testing.FakeStages#ROLES")
    void disconnectingStopsEveryStage(StageRole role) {
        Gate gate = mesh.stages.stage(role).holdAfter(1);
        var _ = gateway.generate(everything().build());
        gate.awaitReached();

        channel.shutdownNow();

        awaitStatus(mesh.switchboard(), Pipelines::holdsNothing);
        assertThat(gate.isHolding()).isFalse();
    }

    @ParameterizedTest
    @FieldSource("dev.segue.gateway.testing.FakeStages#ROLES")
    void aCallersDeadlineStopsEveryStage(StageRole role) {
        Gate gate = mesh.stages.stage(role).holdAfter(1);

        var events = gateway.withDeadlineAfter(500, TimeUnit.MILLISECONDS)
                .generate(everything().build());

        assertThat(codeOf(() -> events.forEachRemaining(_ -> {}))).isEqualTo(Status.Code.DEADLINE_EXCEEDED);
        awaitStatus(mesh.switchboard(), Pipelines::holdsNothing);
        // On a slow machine the deadline may pass first, and the gate must not hold the next test's call.
        gate.open();
    }

    private GatewayServiceBlockingStub withKey(String key) {
        Metadata headers = new Metadata();
        headers.put(Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER), "Bearer " + key);
        return GatewayServiceGrpc.newBlockingStub(channel)
                .withInterceptors(MetadataUtils.newAttachHeadersInterceptor(headers));
    }

    private static Status.Code codeOf(Runnable call) {
        return Status.fromThrowable(catchThrowable(call::run)).getCode();
    }
}
