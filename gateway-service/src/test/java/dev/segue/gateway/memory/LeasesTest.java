package dev.segue.gateway.memory;

import static dev.segue.gateway.testing.Pipelines.assertRefused;
import static dev.segue.gateway.testing.Pipelines.awaitStatus;
import static dev.segue.gateway.testing.Requests.ask;
import static dev.segue.gateway.testing.Requests.image;
import static dev.segue.gateway.testing.Requests.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.collect.Iterators;
import dev.segue.gateway.testing.FakeMesh;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.FakeTalker;
import dev.segue.gateway.testing.Http;
import dev.segue.gateway.turn.ReplyStream;
import dev.segue.gateway.turn.TurnOptions;
import dev.segue.operations.memory.Allotment;
import dev.segue.proto.SegueException;
import dev.segue.v1.FailureCode;
import dev.segue.v1.GatewayServiceGrpc;
import dev.segue.v1.GenerateRequest;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import java.net.URI;
import java.net.http.WebSocket;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Whatever the gateway holds, on any edge, is leased. */
class LeasesTest {
    private static final int WORDS = 100;
    private static final String SPEECH = "word ".repeat(WORDS);
    private static final String LARGE = "big\n" + "x".repeat(1 << 20);

    /** It has room for one whole reply of that length, and not for two. */
    @AutoClose
    private static final FakeMesh mesh = new FakeMesh(
            FakeStages.YAML.replace(
                    "gateway: {",
                    "gateway: {max_reply_bytes: 4MiB, max_request_bytes: 4MiB, max_embedding_bytes: 100, "),
            Map.of());

    private final Allotments memory = mesh.switchboard().memory();
    private final Http http = new Http(mesh.httpPort());

    @AfterEach
    void everythingIsGivenBack() {
        awaitStatus(mesh.switchboard(), _ -> memory.byName().values().stream().allMatch(each -> each.leased() == 0));
    }

    @Test
    void aWholeReplyIsLeasedUntilItIsDelivered() {
        String chat = "{'modalities': ['audio'], 'messages': [{'role': 'user', 'content': '" + SPEECH + "'}]}";
        try (ReplyStream undelivered = mesh.pipeline()
                .start(GenerateRequest.newBuilder().setSay(SPEECH).build(), TurnOptions.WHOLE)) {
            undelivered.whole();

            http.post("/v1/chat/completions", chat).assertRefused(429, "max_reply_bytes");
            assertThat(http.post("/v1/audio/speech", "{'response_format': 'pcm', 'input': '" + SPEECH + "'}")
                            .response()
                            .body())
                    .as("a stream is not cut off")
                    .hasSize(2 * WORDS * FakeTalker.WORD_FRAMES);
        }

        String wav = http.post("/v1/chat/completions", chat).at("/choices/0/message/audio/data");
        assertThat(Base64.getDecoder().decode(wav)).hasSize(44 + 2 * WORDS * FakeTalker.WORD_FRAMES);
    }

    @Test
    void aWholeReplyThatCouldNeverFitNamesTheLimit() {
        http.post(
                        "/v1/chat/completions",
                        "{'modalities': ['audio'], 'messages': [{'role': 'user', 'content': '" + SPEECH + SPEECH
                                + "'}]}")
                .assertRefused(400, "max_reply_bytes");
    }

    @Test
    void embeddingsAreLeased() {
        try (ReplyStream reply = mesh.pipeline()
                .start(ask(image(("y".repeat(40) + "\n").repeat(3))).build(), TurnOptions.WHOLE)) {
            assertRefused(reply::whole, FailureCode.FAILURE_CODE_INVALID_REQUEST, "max_embedding_bytes");
        }
    }

    @Test
    void aLargeGrpcMessageIsRefusedAsItArrivesAndASmallOneGetsIn() {
        ManagedChannel channel = ManagedChannelBuilder.forAddress("127.0.0.1", mesh.grpcPort())
                .usePlaintext()
                .build();
        var gateway = GatewayServiceGrpc.newBlockingStub(channel);
        try (Allotment.Lease others = memory.requests().open("")) {
            others.grow(memory.requests().capacity());

            Throwable refusal = catchThrowable(
                    () -> gateway.generate(ask(image(LARGE)).build()).next());

            assertThat(SegueException.from(refusal).code()).as("%s", refusal).isEqualTo(FailureCode.FAILURE_CODE_FULL);
            assertThat(Iterators.getLast(gateway.generate(ask(text("one")).build()))
                            .getEnd()
                            .getText())
                    .isEqualTo("one");
            others.hold(0);
            assertThat(Iterators.getLast(gateway.generate(ask(image(LARGE)).build()))
                            .getEnd()
                            .getText())
                    .startsWith("big");
        } finally {
            channel.shutdownNow();
        }
    }

    @Test
    void aSocketIsToldToTryAgainWhenItsMessageHasNoRoom() {
        CompletableFuture<Integer> closed = new CompletableFuture<>();
        WebSocket socket = Http.CLIENT
                .newWebSocketBuilder()
                .buildAsync(URI.create("ws://127.0.0.1:" + mesh.httpPort() + "/v1/realtime"), new WebSocket.Listener() {
                    @Override
                    public CompletionStage<?> onClose(WebSocket from, int code, String reason) {
                        closed.complete(code);
                        return null;
                    }
                })
                .join();
        try (Allotment.Lease others = memory.requests().open("")) {
            others.grow(memory.requests().capacity());

            var _ = socket.sendText("x".repeat(200_000), true);

            assertThat(closed.join()).isEqualTo(1013);
        }
    }
}
