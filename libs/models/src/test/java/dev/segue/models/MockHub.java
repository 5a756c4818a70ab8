package dev.segue.models;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A hub on loopback with one repository, acme/model. Its fields say how it misbehaves. */
final class MockHub implements AutoCloseable {
    static final String COMMIT = "c".repeat(40);

    record Request(
            String path, @Nullable String range, @Nullable String authorization) {}

    final Map<String, byte[]> files = new ConcurrentHashMap<>();
    final List<Request> requests = new CopyOnWriteArrayList<>();

    /** No byte of a file beyond this offset is sent. */
    volatile int reach = Integer.MAX_VALUE;

    volatile int bytesPerConnection = Integer.MAX_VALUE;
    volatile boolean ignoresRanges;
    volatile boolean corrupts;
    volatile boolean refusesEveryToken;

    /** The statuses with which the next requests are turned away. */
    final Queue<Integer> busy = new ConcurrentLinkedQueue<>();

    /** As a gated repository does in its listing. */
    volatile boolean masksHashes;

    volatile boolean linksHashes = true;
    volatile long claimedExtraBytes;
    volatile @Nullable String requiredToken;
    volatile @Nullable MockHub filesServedBy;

    private final HttpServer server;

    MockHub() {
        try {
            server =
                    HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", this::handle);
            server.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    String endpoint() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    List<Request> requestsFor(String file) {
        return requests.stream()
                .filter(request -> request.path().endsWith(COMMIT + "/" + file))
                .toList();
    }

    /** As on the real hub, only large files are listed with their SHA-256. */
    static String id(byte[] content) {
        return content.length > 1000
                ? hash("SHA-256", "", content)
                : hash("SHA-1", "blob " + content.length + "\0", content);
    }

    static String hash(String algorithm, String prefix, byte[] content) {
        try {
            MessageDigest digest = MessageDigest.getInstance(algorithm);
            digest.update(prefix.getBytes(UTF_8));
            return HexFormat.of().formatHex(digest.digest(content));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private void handle(HttpExchange exchange) throws IOException {
        Request request = new Request(
                exchange.getRequestURI().getPath(),
                exchange.getRequestHeaders().getFirst("Range"),
                exchange.getRequestHeaders().getFirst("Authorization"));
        requests.add(request);
        String tree = "/api/models/acme/model/tree/" + COMMIT;
        String resolve = "/acme/model/resolve/" + COMMIT + "/";
        try (exchange) {
            if (!busy.isEmpty()) {
                exchange.getResponseHeaders().add("Retry-After", "0");
                exchange.sendResponseHeaders(busy.remove(), -1);
            } else if (refusesEveryToken && request.authorization() != null) {
                exchange.sendResponseHeaders(401, -1);
            } else if (requiredToken != null && !("Bearer " + requiredToken).equals(request.authorization())) {
                exchange.getResponseHeaders().add("X-Error-Code", "GatedRepo");
                exchange.sendResponseHeaders(401, -1);
            } else if (request.path().matches("/api/models/acme/model/revision/(main|v1)")) {
                send(exchange, "{\"sha\": \"" + COMMIT + "\"}");
            } else if (request.path().startsWith(tree)) {
                list(exchange, (request.path() + "/").substring(tree.length() + 1));
            } else if (request.path().startsWith(resolve) && filesServedBy != null) {
                if (linksHashes) {
                    exchange.getResponseHeaders()
                            .add(
                                    "X-Linked-Etag",
                                    '"' + id(files.get(request.path().substring(resolve.length()))) + '"');
                }
                exchange.getResponseHeaders().add("Location", filesServedBy.endpoint() + request.path());
                exchange.sendResponseHeaders(302, -1);
            } else if (request.path().startsWith(resolve)) {
                sendFile(
                        exchange,
                        files.get(request.path().substring(resolve.length())).clone(),
                        request.range());
            } else {
                exchange.sendResponseHeaders(404, -1);
            }
        }
    }

    /** The first file is on a page of its own. */
    private void list(HttpExchange exchange, String folder) throws IOException {
        List<String> paths = files.keySet().stream()
                .filter(path -> path.startsWith(folder))
                .sorted()
                .toList();
        if (paths.isEmpty()) {
            exchange.sendResponseHeaders(404, -1);
            return;
        }
        boolean first = exchange.getRequestURI().getQuery() == null;
        ArrayNode page = JsonFiles.MAPPER.createArrayNode();
        for (String path : first ? paths.subList(0, 1) : paths.subList(1, paths.size())) {
            byte[] content = files.get(path);
            ObjectNode entry = page.addObject()
                    .put("type", "file")
                    .put("path", path)
                    .put("size", content.length + claimedExtraBytes);
            boolean large = id(content).length() == 64;
            (large ? entry.putObject("lfs") : entry).put("oid", large && masksHashes ? "*".repeat(64) : id(content));
        }
        if (first) {
            exchange.getResponseHeaders()
                    .add("Link", "<" + endpoint() + exchange.getRequestURI() + "?cursor=1>; rel=\"next\"");
        }
        send(exchange, page.toString());
    }

    private void sendFile(HttpExchange exchange, byte[] content, @Nullable String range) throws IOException {
        int from = range == null || ignoresRanges ? 0 : Integer.parseInt(range.replaceAll("\\D", ""));
        if (corrupts) {
            content[content.length - 1] ^= 1;
        }
        exchange.sendResponseHeaders(from == 0 ? 200 : 206, content.length - from);
        int count = Math.min(bytesPerConnection, Math.min(reach, content.length) - from);
        exchange.getResponseBody().write(content, from, count);
        exchange.getResponseBody().flush();
        if (from + count < content.length) {
            throw new IOException("dropping the connection");
        }
    }

    private static void send(HttpExchange exchange, String json) throws IOException {
        byte[] body = json.getBytes(UTF_8);
        exchange.sendResponseHeaders(200, body.length);
        exchange.getResponseBody().write(body);
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
