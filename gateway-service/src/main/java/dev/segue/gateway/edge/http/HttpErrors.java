package dev.segue.gateway.edge.http;

import dev.segue.gateway.telemetry.Refusals;
import dev.segue.proto.SegueException;
import dev.segue.v1.Failure;
import dev.segue.v1.FailureCode;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import reactor.core.publisher.Mono;
import tools.jackson.databind.node.ObjectNode;

/** Answers whatever a filter or a route throws with an error in OpenAI's shape. */
public final class HttpErrors implements WebExceptionHandler {
    private static final Logger log = LoggerFactory.getLogger(HttpErrors.class);

    /** The least that the header can say. Slots come free within a reply's length. */
    private static final String RETRY_AFTER_S = "1";

    private final Refusals refusals;

    HttpErrors(Refusals refusals) {
        this.refusals = refusals;
    }

    /** {@code {"error": {message, type, param, code}}}, for a response or an event. */
    public static ObjectNode body(Failure failure) {
        HttpStatus status = status(failure.getCode());
        String type = switch (status) {
            case UNAUTHORIZED -> "authentication_error";
            case FORBIDDEN -> "permission_error";
            case TOO_MANY_REQUESTS -> "rate_limit_error";
            default -> status.is4xxClientError() ? "invalid_request_error" : "server_error";
        };
        ObjectNode body = Json.object();
        body.putObject("error")
                .put("message", failure.getMessage())
                .put("type", type)
                .put("param", failure.getParam().isEmpty() ? null : failure.getParam())
                .put(
                        "code",
                        failure.getCode().name().replace("FAILURE_CODE_", "").toLowerCase(Locale.ROOT));
        return body;
    }

    @Override
    public Mono<Void> handle(ServerWebExchange exchange, Throwable error) {
        if (exchange.getResponse().isCommitted()) {
            return Mono.error(error);
        }
        return switch (error) {
            case SegueException known -> answer(exchange, known);
            case HttpRefusal refusal -> answer(exchange, refusal.status(), refusal.failure());
            case ResponseStatusException e
            when e.getStatusCode().isSameCodeAs(HttpStatus.NOT_FOUND) -> answer(exchange, noRoute(exchange));
            case ResponseStatusException e
            when e.getStatusCode().is4xxClientError() ->
                answer(
                        exchange,
                        e.getStatusCode(),
                        SegueException.invalid("", String.valueOf(e.getReason()))
                                .failure());
            default -> answer(exchange, unexpected(error));
        };
    }

    /** Logs a fault of the gateway's own, and says what its caller may know. */
    static SegueException unexpected(Throwable error) {
        log.error("An HTTP route failed", error);
        return SegueException.internal("The gateway failed. Its log has the cause.", error);
    }

    private static SegueException noRoute(ServerWebExchange exchange) {
        return new SegueException(
                FailureCode.FAILURE_CODE_NOT_FOUND,
                "There is no route %s. The OpenAI routes are under /v1, as in /v1/chat/completions."
                        .formatted(exchange.getRequest().getPath().value()));
    }

    private Mono<Void> answer(ServerWebExchange exchange, SegueException error) {
        return answer(exchange, status(error.code()), error.failure());
    }

    private Mono<Void> answer(ServerWebExchange exchange, HttpStatusCode status, Failure failure) {
        ServerHttpResponse response = exchange.getResponse();
        HttpHeaders headers = response.getHeaders();
        // A probe's 503 is its answer.
        if (!List.of("/health", "/ready")
                .contains(exchange.getRequest().getPath().value())) {
            refusals.overHttp(
                    Visit.attribution(exchange),
                    Objects.requireNonNullElse(headers.getFirst(HttpCall.REQUEST_ID), ""),
                    failure);
        }
        byte[] body = Json.bytes(body(failure));
        response.setStatusCode(status);
        headers.setContentType(MediaType.APPLICATION_JSON);
        headers.setContentLength(body.length);
        if (status == HttpStatus.TOO_MANY_REQUESTS) {
            headers.set(HttpHeaders.RETRY_AFTER, RETRY_AFTER_S);
        } else if (status == HttpStatus.UNAUTHORIZED) {
            headers.set(HttpHeaders.WWW_AUTHENTICATE, "Bearer");
        }
        if (exchange.getRequest().getHeaders().containsHeader(HttpHeaders.EXPECT) && RequestBody.isUnread(exchange)) {
            // The client may or may not send the body now, so what follows on this connection has no sure meaning.
            headers.setConnection("close");
        }
        return response.writeWith(Mono.just(response.bufferFactory().wrap(body)));
    }

    private static HttpStatus status(FailureCode code) {
        return switch (code) {
            case FAILURE_CODE_INVALID_REQUEST, FAILURE_CODE_UNSUPPORTED -> HttpStatus.BAD_REQUEST;
            case FAILURE_CODE_UNAUTHENTICATED -> HttpStatus.UNAUTHORIZED;
            case FAILURE_CODE_FORBIDDEN -> HttpStatus.FORBIDDEN;
            case FAILURE_CODE_NOT_FOUND -> HttpStatus.NOT_FOUND;
            case FAILURE_CODE_DUPLICATE_ID -> HttpStatus.CONFLICT;
            case FAILURE_CODE_FULL -> HttpStatus.TOO_MANY_REQUESTS;
            case FAILURE_CODE_UNAVAILABLE -> HttpStatus.SERVICE_UNAVAILABLE;
            case FAILURE_CODE_TIMEOUT -> HttpStatus.GATEWAY_TIMEOUT;
            case FAILURE_CODE_INTERNAL, FAILURE_CODE_UNSPECIFIED, UNRECOGNIZED -> HttpStatus.INTERNAL_SERVER_ERROR;
        };
    }
}
