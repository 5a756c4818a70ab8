package dev.segue.gateway.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.sun.net.httpserver.HttpServer;
import dev.segue.gateway.access.Attribution;
import dev.segue.gateway.testing.FakeMesh;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.Gate;
import dev.segue.gateway.testing.Http;
import dev.segue.gateway.testing.Logged;
import dev.segue.gateway.testing.Requests;
import dev.segue.gateway.turn.ReplyStream;
import dev.segue.gateway.turn.TurnOptions;
import dev.segue.proto.SegueException;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.trace.v1.Span;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class TelemetryTest {
    private static final String SPOKEN =
            "{'stream': true, 'modalities': ['audio'], 'messages': [{'role': 'user', 'content': 'Secret words.'}]}";

    @Test
    void metricsCountTheListenersWaitAndEachStagesWork() {
        try (FakeMesh mesh = new FakeMesh()) {
            Http http = new Http(mesh.httpPort());
            http.post("/v1/chat/completions", SPOKEN);

            assertThat(http.get("/metrics").text().lines())
                    .contains(
                            "segue_requests_total{finish=\"stop\",key=\"\",pipeline=\"omni\"} 1.0",
                            "segue_voice_wait_seconds_count{pipeline=\"omni\"} 1",
                            "segue_lead_seconds_count{pipeline=\"omni\"} 1",
                            "segue_request_queue_seconds_count{stage=\"talker\",stage_id=\"3\"} 1",
                            "segue_failovers_total{stage=\"thinker\",stage_id=\"2\"} 0.0",
                            "segue_stage_queued{replica=\"0\",stage=\"vision\",stage_id=\"1\"} 0.0",
                            "segue_stage_served_total{replica=\"0\",stage=\"thinker\",stage_id=\"2\"} 1.0",
                            "segue_stage_leased_bytes_in_flight{replica=\"0\",stage=\"thinker\",stage_id=\"2\"} 0.0");
        }
    }

    @Test
    void everyRefusalLeavesALineAndACount() {
        String[] key = {"Authorization", "Bearer sesame"};
        try (FakeMesh mesh = new FakeMesh(FakeStages.YAML, Map.of("SEGUE_API_KEY", "sesame"));
                Logged log = new Logged()) {
            Http http = new Http(mesh.httpPort());
            http.post("/v1/chat/completions", SPOKEN, "Authorization", "Bearer Secret");
            http.post("/v1/audio/speech", "{'input': 'Secret.', 'voice': 'Secret'}", key);
            mesh.stages.thinker.holdAfter(0).fail(SegueException.full("context_tokens", "No room."));
            String id = http.post("/v1/chat/completions", SPOKEN, key).header("X-Request-Id");

            assertThat(log.upTo("refused=http request=" + id))
                    .contains(
                            "refused=http failure=unauthenticated",
                            "refused=http request=" + id
                                    + " pipeline=omni failure=full stage=thinker param=context_tokens")
                    .anyMatch(line -> line.endsWith("failure=invalid_request param=voice"))
                    .noneMatch(line -> line.contains("Secret"));
            assertThat(http.get("/metrics", key).text().lines())
                    .contains(
                            "segue_refusals_total{code=\"unauthenticated\",edge=\"http\",key=\"\",limit=\"\",pipeline=\"\",stage=\"\"} 1.0",
                            "segue_refusals_total{code=\"invalid_request\",edge=\"http\",key=\"\",limit=\"\",pipeline=\"omni\",stage=\"\"} 1.0",
                            "segue_refusals_total{code=\"full\",edge=\"http\",key=\"\",limit=\"context_tokens\",pipeline=\"omni\",stage=\"thinker\"} 1.0");
        }
    }

    @Test
    void aFloodOfRefusalsIsCountedAndNotAllLogged() {
        AtomicLong nanos = new AtomicLong();
        Refusals refusals = new Refusals(new Metrics(), nanos::get);
        try (Logged log = new Logged()) {
            for (int count = 0; count <= 100; count++) {
                nanos.set(count == 100 ? 1_000_000_000 : 0);
                refusals.overGrpc(
                        Attribution.NONE,
                        "",
                        SegueException.invalid("forged\nline", "No.").failure());
            }

            assertThat(log.upTo("unlogged_before=80")).hasSize(21).noneMatch(line -> line.contains("forged"));
        }
    }

    @Test
    void anAbortedReplySaysWhatWasCached() {
        try (FakeMesh mesh = new FakeMesh();
                Logged log = new Logged()) {
            Gate gate = mesh.stages.thinker.holdAfter(2);
            try (ReplyStream reply =
                    mesh.pipeline().start(Requests.ask(Requests.text("one two")).build(), TurnOptions.STREAMED)) {
                reply.next();
                gate.awaitReached();
            }

            assertThat(log.upTo("finish=abort")).singleElement().asString().contains("cached_tokens=2");
        }
    }

    @Test
    void aRequestIsOneTraceUnderItsCallersSpan() throws IOException {
        String trace = "0af7651916cd43dd8448eb211c80319c";
        String parent = "b7ad6b7169203331";
        List<Span> spans = new CopyOnWriteArrayList<>();
        HttpServer collector = HttpServer.create(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/v1/traces", exchange -> {
                    try (exchange) {
                        ExportTraceServiceRequest.parseFrom(exchange.getRequestBody())
                                .getResourceSpansList()
                                .forEach(resource ->
                                        spans.addAll(resource.getScopeSpans(0).getSpansList()));
                        exchange.sendResponseHeaders(200, -1);
                    }
                });
        collector.start();
        String endpoint = "http://127.0.0.1:" + collector.getAddress().getPort();

        try (FakeMesh mesh = new FakeMesh(FakeStages.YAML, Map.of("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint))) {
            new Http(mesh.httpPort())
                    .post("/v1/chat/completions", SPOKEN, "traceparent", "00-" + trace + "-" + parent + "-01");
        } finally {
            collector.stop(0);
        }

        assertThat(spans).extracting(Span::getName).containsExactly("segue.thinker", "segue.talker", "segue.request");
        assertThat(spans).extracting(span -> hex(span.getTraceId())).containsOnly(trace);
        String request = hex(spans.getLast().getSpanId());
        assertThat(spans).extracting(span -> hex(span.getParentSpanId())).containsExactly(request, request, parent);
        assertThat(spans.toString()).contains("segue.voice_wait_s").doesNotContain("Secret");
    }

    private static String hex(ByteString id) {
        return HexFormat.of().formatHex(id.toByteArray());
    }
}
