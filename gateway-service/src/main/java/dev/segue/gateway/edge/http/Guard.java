package dev.segue.gateway.edge.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.segue.gateway.access.Keyring;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import reactor.core.publisher.Mono;

/** Stands before every route. With a key it asks for the key; without one it keeps other sites' pages out. */
final class Guard implements WebFilter {
    /** A browser cannot set headers on a WebSocket, so OpenAI's clients offer the key as a subprotocol. */
    private static final String KEY_SUBPROTOCOL = "openai-insecure-api-key.";

    /** The page's way, in base64url, since a subprotocol cannot hold every character that a key can. */
    private static final Pattern ENCODED_KEY = Pattern.compile("segue-key\\.((?:[\\w-]{4})*+(?:[\\w-]{2,3})?)");

    /** What may be read without a key: health, and the page that asks for one. Any new route is guarded. */
    private static final List<PathPattern> OPEN = Stream.of(
                    "/health", "/live", "/ready", "/", "/favicon.ico", "/web/**")
            .map(PathPatternParser.defaultInstance::parse)
            .toList();

    private final Keyring keys;
    private final Origins origins;

    Guard(Keyring keys, Origins origins) {
        this.keys = keys;
        this.origins = origins;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        return Mono.defer(() -> {
            ServerHttpRequest request = exchange.getRequest();
            HttpHeaders answer = exchange.getResponse().getHeaders();
            answer.set("X-Content-Type-Options", "nosniff");
            String origin = request.getHeaders().getOrigin();
            if (!keys.isRequired()) {
                refuseStrangers(origin, request.getHeaders().getFirst(HttpHeaders.HOST));
            }
            if (origin != null) {
                share(origin, answer);
                if (request.getMethod().equals(HttpMethod.OPTIONS)) {
                    answer.setAccessControlAllowMethods(List.of(HttpMethod.GET, HttpMethod.POST, HttpMethod.DELETE));
                    answer.setAccessControlAllowHeaders(request.getHeaders().getAccessControlRequestHeaders());
                    exchange.getResponse().setStatusCode(HttpStatus.NO_CONTENT);
                    return exchange.getResponse().setComplete();
                }
            }
            if (!isOpen(request)) {
                Visit.admit(exchange, keys.identify(authorization(request.getHeaders())));
            }
            return chain.filter(exchange);
        });
    }

    private void refuseStrangers(@Nullable String origin, @Nullable String host) {
        if (!origins.acceptsHost(host)) {
            throw foreign("Host");
        }
        if (origin != null && !Origins.isOwn(origin, host) && !origins.isListed(origin)) {
            throw foreign("Origin");
        }
    }

    private static HttpRefusal foreign(String header) {
        return new HttpRefusal(
                HttpStatus.FORBIDDEN,
                header,
                "This gateway has no API key, so it refuses a foreign " + header
                        + " header. Set SEGUE_API_KEY, or list the site under gateway.allowed_origins.");
    }

    /** A page that got this far is trusted, or still has to show the key, which a browser never adds by itself. */
    private static void share(String origin, HttpHeaders answer) {
        answer.setAccessControlAllowOrigin(origin);
        answer.setAccessControlExposeHeaders(List.of(HttpCall.REQUEST_ID, HttpHeaders.RETRY_AFTER));
        answer.add(HttpHeaders.VARY, HttpHeaders.ORIGIN);
    }

    private static boolean isOpen(ServerHttpRequest request) {
        return List.of(HttpMethod.GET, HttpMethod.HEAD).contains(request.getMethod())
                && OPEN.stream().anyMatch(path -> path.matches(request.getPath().pathWithinApplication()));
    }

    private static @Nullable String authorization(HttpHeaders headers) {
        for (String protocol : headers.getValuesAsList("Sec-WebSocket-Protocol")) {
            Matcher encoded = ENCODED_KEY.matcher(protocol);
            if (encoded.matches()) {
                return "Bearer " + new String(Base64.getUrlDecoder().decode(encoded.group(1)), UTF_8);
            }
            if (protocol.startsWith(KEY_SUBPROTOCOL)) {
                return "Bearer " + protocol.substring(KEY_SUBPROTOCOL.length());
            }
        }
        return headers.getFirst(HttpHeaders.AUTHORIZATION);
    }
}
