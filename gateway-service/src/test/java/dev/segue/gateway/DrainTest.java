package dev.segue.gateway;

import static dev.segue.gateway.testing.Requests.ask;
import static dev.segue.gateway.testing.Requests.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Iterators;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.Gate;
import dev.segue.gateway.testing.Http;
import dev.segue.gateway.testing.Pipelines;
import dev.segue.gateway.testing.Realtime;
import dev.segue.v1.AbortRequest;
import dev.segue.v1.FinishReason;
import dev.segue.v1.GatewayServiceGrpc;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import java.io.IOException;
import java.net.ServerSocket;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What clients see of a gateway that is being replaced. */
class DrainTest {
    private static final String CHAT = "{'messages': [{'role': 'user', 'content': 'One two.'}]}";

    @AutoClose
    private FakeStages stages;

    private Gateway gateway;
    private int grpcPort;
    private Http http;

    @Test
    void aSessionGetsItsReplyAndIsThenToldToReconnect() throws IOException {
        serve(600);
        Gate gate = stages.thinker.holdAfter(1);
        try (Realtime client = new Realtime(http.port(), "", "")) {
            client.send("""
                    {'type': 'conversation.item.create',
                     'item': {'type': 'message', 'role': 'user', 'content': [{'type': 'input_text', 'text': 'Hi.'}]}}""");
            client.send("{'type': 'response.create'}");
            gate.awaitReached();

            CompletableFuture<Void> closed = beginToClose();
            gate.open();

            assertThat(client.until("response.done").at("/response/status").asString())
                    .isEqualTo("completed");
            assertThat(client.until("error").at("/error/code").asString()).isEqualTo("server_shutting_down");
            assertThat(client.closed.join()).isEqualTo(1012);
            closed.join();
        }
    }

    @Test
    void aKeptConnectionIsServedOnceMoreAndThenClosed() throws IOException {
        serve(600);
        assertThat(http.post("/v1/chat/completions", CHAT).header("Connection")).isEmpty();
        Gate gate = stages.thinker.holdAfter(1);
        CompletableFuture<Http.Answer> running = http.start("/v1/chat/completions", CHAT);
        gate.awaitReached();

        CompletableFuture<Void> closed = beginToClose();
        Http.Answer late = http.post("/v1/chat/completions", CHAT);

        assertThat(late.at("/choices/0/message/content")).isEqualTo("One two.");
        assertThat(late.header("Connection")).isEqualTo("close");
        assertThat(http.get("/ready").status()).isEqualTo(503);
        gate.open();
        assertThat(running.join().at("/choices/0/message/content")).isEqualTo("One two.");
        closed.join();
    }

    @Test
    void aGrpcClientLeavesItsConnectionAndCanStillAbortWhatRunsHere() throws IOException {
        serve(600);
        Gate gate = stages.thinker.holdAfter(1);
        ManagedChannel channel = ManagedChannelBuilder.forAddress("127.0.0.1", grpcPort)
                .usePlaintext()
                .build();
        var stub = GatewayServiceGrpc.newBlockingStub(channel);
        var reply = stub.generate(ask(text("One two.")).setRequestId("mine").build());
        gate.awaitReached();

        CompletableFuture<Void> closed = beginToClose();
        await().until(() -> channel.getState(false) == ConnectivityState.IDLE);
        var abort = AbortRequest.newBuilder().setRequestId("mine").build();

        assertThat(stub.withWaitForReady().abort(abort).getAborted()).isTrue();
        assertThat(Iterators.getLast(reply).getEnd().getFinishReason()).isEqualTo(FinishReason.FINISH_REASON_ABORT);
        closed.join();
        channel.shutdownNow();
    }

    @Test
    void whatOutlastsTheTimeoutFailsWithTheReason() throws IOException {
        serve(1);
        Gate gate = stages.thinker.holdAfter(1);
        CompletableFuture<Http.Answer> running = http.start("/v1/chat/completions", CHAT);
        gate.awaitReached();

        gateway.close();

        running.join().assertRefused(503, "shut down during the reply");
    }

    private void serve(int drainSeconds) throws IOException {
        stages = new FakeStages(
                FakeStages.YAML.replace("gateway: {", "gateway: {drain_timeout: " + drainSeconds + ", "), 1);
        gateway = new Gateway(stages.plan(), Map.of(), _ -> {});
        try (ServerSocket free = new ServerSocket(0)) {
            grpcPort = free.getLocalPort();
        }
        http = new Http(gateway.serve("127.0.0.1", 0, grpcPort).httpPort());
        Pipelines.awaitStatus(gateway.switchboard(), Pipelines::allReady);
    }

    private CompletableFuture<Void> beginToClose() {
        CompletableFuture<Void> closed = CompletableFuture.runAsync(gateway::close, Thread::startVirtualThread);
        await().until(gateway.switchboard()::isDraining);
        return closed;
    }
}
