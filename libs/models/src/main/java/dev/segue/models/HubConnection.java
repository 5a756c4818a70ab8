package dev.segue.models;

import dev.segue.models.ModelException.Reason;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * Makes GET requests of the hub. It follows redirects itself, so that the token goes to the hub and nowhere else. It
 * uses HttpURLConnection because that can time out a body that stalls, and leaves no threads behind.
 */
final class HubConnection {
    private static final int CONNECT_TIMEOUT_MS = 10_000;

    /** A caching mirror may fetch a whole file before it sends the first byte. */
    private static final int DEFAULT_STALL_TIMEOUT_S = 60;

    private static final int MAX_REDIRECTS = 8;

    /** How often to wait for a server that is busy, for 1, 2 and 4 s unless it says how long. */
    private static final int MAX_BACK_OFFS = 3;

    private static final int MAX_RETRY_AFTER_S = 60;
    private static final String LINKED_ID = "X-Linked-Etag";

    private final URI endpoint;
    private final String token;
    private final boolean offline;
    private final int stallTimeoutMs;

    HubConnection(Map<String, String> environment, String token) {
        String address = environment.getOrDefault("HF_ENDPOINT", "https://huggingface.co");
        this.endpoint = parseEndpoint(address);
        this.token = token;
        this.offline = isOffline(environment);
        String timeout = environment.getOrDefault("HF_HUB_DOWNLOAD_TIMEOUT", "");
        this.stallTimeoutMs =
                1000 * (timeout.matches("[1-9]\\d{0,5}") ? Integer.parseInt(timeout) : DEFAULT_STALL_TIMEOUT_S);
    }

    static boolean isOffline(Map<String, String> environment) {
        return environment.getOrDefault("HF_HUB_OFFLINE", "").matches("(?i)1|true|yes|on");
    }

    private static URI parseEndpoint(String address) {
        try {
            URI uri = new URI(address.replaceAll("/+$", ""));
            if (isWeb(uri)) {
                return uri;
            }
        } catch (URISyntaxException malformed) {
            // Refused below.
        }
        throw ModelException.invalid("HF_ENDPOINT must be an http or https address. Correct it or unset it.");
    }

    /** The address of {@code path}, which starts with a slash and is already escaped. */
    URI address(String path) {
        return URI.create(endpoint + path);
    }

    /**
     * Returns a response with status 200, or 206 if {@code fromByte} is above 0 and the server can resume.
     *
     * @param subject what is being asked for, in the user's terms
     * @throws IOException if trying again may help
     */
    HttpURLConnection get(URI address, long fromByte, String subject) throws IOException {
        return get(address, fromByte, subject, _ -> false);
    }

    /** The hash that the hub gives for a large file as it sends its reader on to storage; empty if it gives none. */
    String linkedId(URI address, String subject) throws IOException {
        HttpURLConnection response = get(address, 0, subject, hop -> hop.getHeaderField(LINKED_ID) != null);
        String id = Objects.requireNonNullElse(response.getHeaderField(LINKED_ID), "")
                .replaceAll("^W/|\"", "");
        response.disconnect();
        return HubFile.isId(id) ? id : "";
    }

    private HttpURLConnection get(URI address, long fromByte, String subject, Predicate<HttpURLConnection> farEnough)
            throws IOException {
        if (offline) {
            throw new ModelException(
                    Reason.NO_NETWORK,
                    "%s is not on this machine, and HF_HUB_OFFLINE forbids downloading it. Unset that and run `segue pull`, or name a local folder."
                            .formatted(subject));
        }
        URI next = address;
        for (int hop = 0; hop <= MAX_REDIRECTS; hop++) {
            HttpURLConnection response = sendPatiently(next, fromByte);
            int status = response.getResponseCode();
            if (status == 200 || status == 206 || (status / 100 == 3 && farEnough.test(response))) {
                return response;
            }
            String location = response.getHeaderField("Location");
            String code = Objects.requireNonNullElse(response.getHeaderField("X-Error-Code"), "");
            response.disconnect();
            if (status / 100 != 3 || location == null) {
                throw refusal(status, code, subject);
            }
            next = follow(next, location);
        }
        throw new IOException("too many redirects");
    }

    /** Resolves a link that the server gave, without ever stepping down from https. */
    static URI follow(URI from, String link) throws IOException {
        try {
            URI to = from.resolve(new URI(link));
            if (isWeb(to) && (to.getScheme().equals("https") || from.getScheme().equals("http"))) {
                return to;
            }
        } catch (URISyntaxException malformed) {
            // Refused below.
        }
        throw new IOException("redirected to an address that is malformed or not secure");
    }

    private HttpURLConnection sendPatiently(URI address, long fromByte) throws IOException {
        for (int backOffs = 0; ; backOffs++) {
            HttpURLConnection response = send(address, fromByte, token);
            if (response.getResponseCode() == 401 && !token.isEmpty()) {
                // The hub refuses a token that has expired even for a model that needs none.
                response.disconnect();
                response = send(address, fromByte, "");
            }
            int status = response.getResponseCode();
            if ((status != 429 && status / 100 != 5) || backOffs == MAX_BACK_OFFS) {
                return response;
            }
            int pauseS = Math.clamp(response.getHeaderFieldInt("Retry-After", 1 << backOffs), 0, MAX_RETRY_AFTER_S);
            response.disconnect();
            try {
                Thread.sleep(Duration.ofSeconds(pauseS));
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("stopped while the server was busy");
            }
        }
    }

    private HttpURLConnection send(URI address, long fromByte, String bearer) throws IOException {
        HttpURLConnection request = (HttpURLConnection) address.toURL().openConnection();
        request.setInstanceFollowRedirects(false);
        request.setConnectTimeout(CONNECT_TIMEOUT_MS);
        request.setReadTimeout(stallTimeoutMs);
        request.setRequestProperty("User-Agent", "segue");
        request.setRequestProperty("Accept", "*/*");
        if (fromByte > 0) {
            request.setRequestProperty("Range", "bytes=" + fromByte + "-");
        }
        boolean toHub = address.getScheme().equals(endpoint.getScheme())
                && endpoint.getRawAuthority().equalsIgnoreCase(address.getRawAuthority());
        if (toHub && !bearer.isEmpty()) {
            request.setRequestProperty("Authorization", "Bearer " + bearer);
        }
        return request;
    }

    private ModelException refusal(int status, String code, String subject) throws IOException {
        if (status == 404 || code.endsWith("NotFound")) {
            return new ModelException(
                    Reason.MISSING,
                    "%s was not found on %s. Check the name and the revision; a private model needs HF_TOKEN."
                            .formatted(subject, endpoint.getHost()));
        }
        if (status == 401 || status == 403) {
            // The hub gives strangers the same answer for a private model as for one that does not exist.
            String cause = code.equals("GatedRepo") ? "is gated" : "is gated, private or not found";
            String remedy = token.isEmpty() ? "set HF_TOKEN to your access token" : "check that HF_TOKEN may read it";
            return new ModelException(
                    Reason.GATED,
                    "%s %s (HTTP %d from %s). Check the name, accept the model's terms on its page, and %s."
                            .formatted(subject, cause, status, endpoint.getHost(), remedy));
        }
        throw new IOException("HTTP " + status);
    }

    ModelException unreachable(String subject, IOException cause) {
        return new ModelException(
                Reason.NO_NETWORK,
                "%s is not on this machine and could not be downloaded from %s (%s: %s). Check the network and HF_ENDPOINT, then start again; downloads resume. For use offline, run `segue pull` first or name a local folder."
                        .formatted(subject, endpoint.getHost(), cause.getClass().getSimpleName(), cause.getMessage()),
                cause);
    }

    private static boolean isWeb(URI uri) {
        return uri.getHost() != null && ("https".equals(uri.getScheme()) || "http".equals(uri.getScheme()));
    }
}
