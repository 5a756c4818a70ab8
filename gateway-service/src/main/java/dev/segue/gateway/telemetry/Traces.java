package dev.segue.gateway.telemetry;

import dev.segue.deployment.DeploymentException;
import dev.segue.gateway.turn.TurnOptions;
import dev.segue.gateway.turn.TurnReport;
import dev.segue.v1.StageTime;
import dev.segue.v1.Usage;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigurationException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Exports one trace for each request, with a span for each stage. The gateway writes them all from the stages' own
 * accounts, so a trace is whole even if a replica was killed, and hosts' clocks need not agree.
 */
public final class Traces implements AutoCloseable {
    private static final TextMapGetter<String> TRACEPARENT = new TextMapGetter<>() {
        @Override
        public Iterable<String> keys(String header) {
            return List.of("traceparent");
        }

        @Override
        public @Nullable String get(@Nullable String header, String key) {
            return key.equals("traceparent") ? header : null;
        }
    };

    private final OpenTelemetrySdk sdk;
    private final Tracer tracer;

    private Traces(OpenTelemetrySdk sdk) {
        this.sdk = sdk;
        this.tracer = sdk.getTracer("dev.segue.gateway");
    }

    /** Follows OpenTelemetry's standard variables. Empty, with the SDK never loaded, unless they name an endpoint. */
    public static Optional<Traces> from(Map<String, String> environment) {
        if (Stream.of("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
                .allMatch(name -> environment.getOrDefault(name, "").isBlank())) {
            return Optional.empty();
        }
        Map<String, String> settings = new HashMap<>(Map.of(
                "otel.service.name", "segue",
                "otel.exporter.otlp.protocol", "http/protobuf",
                "otel.metrics.exporter", "none",
                "otel.logs.exporter", "none"));
        environment.forEach((name, value) -> {
            if (name.startsWith("OTEL_")) {
                settings.put(name.toLowerCase(Locale.ROOT).replace('_', '.'), value);
            }
        });
        try {
            return Optional.of(new Traces(AutoConfiguredOpenTelemetrySdk.builder()
                    .addPropertiesSupplier(() -> settings)
                    .disableShutdownHook()
                    .build()
                    .getOpenTelemetrySdk()));
        } catch (ConfigurationException e) {
            throw new DeploymentException("The OTEL_ variables cannot be used: " + e.getMessage(), e);
        }
    }

    /** Call as the request ends. */
    public void record(TurnReport report) {
        if (report.isBackground()) {
            return;
        }
        Instant ended = Instant.now();
        Instant arrived = ended.minus(report.elapsed());
        Context caller = W3CTraceContextPropagator.getInstance()
                .extract(Context.root(), report.options().traceparent(), TRACEPARENT);
        Usage usage = report.end().getUsage();
        Span request = tracer.spanBuilder("segue.request")
                .setParent(caller)
                .setSpanKind(SpanKind.SERVER)
                .setStartTimestamp(arrived)
                .setAttribute("segue.request_id", report.id())
                .setAttribute("segue.key", report.attribution().key())
                .setAttribute("segue.pipeline", report.attribution().pipeline())
                .setAttribute("segue.finish_reason", report.finish())
                .setAttribute("gen_ai.usage.input_tokens", usage.getPromptTokens())
                .setAttribute("gen_ai.usage.output_tokens", usage.getCompletionTokens())
                .startSpan();
        if (report.options().origin() instanceof TurnOptions.Origin(String session, int turn)) {
            request.setAttribute("segue.session_id", session).setAttribute("segue.turn", turn);
        }
        report.failure().ifPresent(code -> request.setStatus(StatusCode.ERROR).setAttribute("error.type", code));
        report.voiceWait()
                .ifPresent(wait -> request.setAttribute("segue.voice_wait_s", wait.toNanos() / 1e9)
                        .addEvent("first audio", arrived.plus(report.silences().getFirst())));
        for (StageTime time : report.end().getStageTimesList()) {
            tracer.spanBuilder("segue." + time.getRole())
                    .setParent(caller.with(request))
                    .setStartTimestamp(after(arrived, time.getStartS()))
                    .setAttribute("segue.stage_id", time.getStageId())
                    .setAttribute("segue.queue_s", time.getQueueS())
                    .setAttribute("segue.compute_s", time.getComputeS())
                    .setAttribute("segue.failovers", time.getFailovers())
                    .startSpan()
                    .end(after(arrived, time.getEndS()));
        }
        request.end(ended);
    }

    /** Sends what is waiting. */
    @Override
    public void close() {
        sdk.close();
    }

    private static Instant after(Instant start, double seconds) {
        return start.plusNanos(Math.round(seconds * 1e9));
    }
}
