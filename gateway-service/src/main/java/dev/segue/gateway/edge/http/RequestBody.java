package dev.segue.gateway.edge.http;

import dev.segue.deployment.plan.GatewaySettings;
import dev.segue.operations.memory.Allotment;
import dev.segue.proto.SegueException;
import dev.segue.v1.FailureCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.TimeoutException;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.netty.channel.AbortedException;

/**
 * A request's body, to be read once. It is never held whole: each piece is checked against {@code max_request_bytes}
 * and the gateway's budget, and stays charged until the call ends, since what is parsed from it lives that long.
 */
public final class RequestBody {
    private static final String READ = RequestBody.class.getName() + ".read";

    /** Enough pieces in hand to keep the socket busy while one is parsed. */
    private static final int PREFETCH = 16;

    /** Reads a body as a stream. */
    public interface Parser<T> {
        T parse(InputStream body) throws IOException;
    }

    private final ServerWebExchange exchange;
    private final GatewaySettings settings;
    private final Allotment budget;
    private final Allotment.Lease lease;
    private long sizeBytes;
    private boolean released;

    RequestBody(ServerWebExchange exchange, GatewaySettings settings, Allotment budget) {
        this.lease = budget.open(Visit.attribution(exchange).key());
        this.exchange = exchange;
        this.settings = settings;
        this.budget = budget;
    }

    static boolean isUnread(ServerWebExchange exchange) {
        return !exchange.getAttributes().containsKey(READ);
    }

    public <T> T parse(Parser<T> parser) {
        try (InputStream body = DataBufferUtils.subscriberInputStream(pieces(), PREFETCH)) {
            return parser.parse(body);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads {@code multipart/form-data}. */
    public Form form(long maxFileBytes) {
        return Form.read(exchange.getRequest().getHeaders(), this::pieces, maxFileBytes);
    }

    /** Counts bytes towards this request, also those that it brings in by other ways than its body. */
    public synchronized void charge(long bytes) {
        sizeBytes += bytes;
        checkSize(sizeBytes);
        hold(bytes);
    }

    /** Takes memory from the gateway's budget until the call ends, or refuses as full. */
    public synchronized void hold(long bytes) {
        if (released) {
            throw new ClientGone();
        }
        lease.grow(bytes);
    }

    /** Refuses a file as soon as the part of it that has arrived is too large. */
    public static void checkFileSize(String name, long bytes, long maxBytes) {
        if (bytes > maxBytes) {
            throw SegueException.invalid(
                    "max_input_bytes",
                    "%s is too large: over the limit max_input_bytes of %d.".formatted(name, maxBytes));
        }
    }

    synchronized void release() {
        released = true;
        lease.close();
    }

    /** Subscribing is what answers {@code Expect: 100-continue}, so a refusal here spares the client its upload. */
    private Flux<DataBuffer> pieces() {
        HttpHeaders headers = exchange.getRequest().getHeaders();
        if (headers.getValuesAsList(HttpHeaders.CONTENT_ENCODING).stream()
                .anyMatch(coding -> !coding.equalsIgnoreCase("identity"))) {
            throw new HttpRefusal(
                    HttpStatus.UNSUPPORTED_MEDIA_TYPE, HttpHeaders.CONTENT_ENCODING, "Send the body uncompressed.");
        }
        checkSize(headers.getContentLength());
        budget.requireRoom(headers.getContentLength());
        exchange.getAttributes().put(READ, true);
        return exchange.getRequest()
                .getBody()
                .map(this::admit)
                .timeout(settings.stalledClientTimeout())
                .onErrorMap(e -> e instanceof AbortedException || e instanceof IOException, _ -> new ClientGone())
                .onErrorMap(
                        TimeoutException.class,
                        _ -> new SegueException(
                                FailureCode.FAILURE_CODE_TIMEOUT,
                                "The client sent nothing for %d s."
                                        .formatted(
                                                settings.stalledClientTimeout().toSeconds())));
    }

    /** Copies a piece out of Netty's pool, so that no way of giving up on a body can leak one. */
    private DataBuffer admit(DataBuffer pooled) {
        byte[] piece = new byte[pooled.readableByteCount()];
        pooled.read(piece);
        DataBufferUtils.release(pooled);
        charge(piece.length);
        return DefaultDataBufferFactory.sharedInstance.wrap(piece);
    }

    private void checkSize(long bytes) {
        if (bytes > settings.maxRequestBytes()) {
            throw new HttpRefusal(
                    HttpStatus.CONTENT_TOO_LARGE,
                    "max_request_bytes",
                    "The request has %d bytes or more, over the limit max_request_bytes of %d."
                            .formatted(bytes, settings.maxRequestBytes()));
        }
    }
}
