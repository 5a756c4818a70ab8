package dev.segue.gateway.edge.openai;

import com.google.common.base.Supplier;
import com.google.common.base.Suppliers;
import com.google.protobuf.ByteString;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.plan.Plan;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.gateway.edge.http.HttpCall;
import dev.segue.gateway.edge.http.RequestBody;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.proto.SegueException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodySubscribers;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Fetches the images that requests link to, from the hosts in {@code gateway.image_url_hosts} and no others. */
final class ImageLinks {
    /** For one image, redirects included. */
    static final Duration TIMEOUT = Duration.ofSeconds(15);

    private static final int MAX_REDIRECTS = 5;

    /** The most that is read of an answer which is not the image. */
    private static final int MAX_NOTICE_BYTES = 1 << 20;

    private final List<String> hosts;

    private final Duration timeout;

    /** Made on first use, since most gateways never fetch. It follows no redirect by itself. */
    private final Supplier<HttpClient> client = Suppliers.memoize(
            () -> HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build());

    ImageLinks(Plan plan, Duration timeout) {
        this.hosts = plan.gateway().imageUrlHosts();

        this.timeout = timeout;
    }

    /** Fetches for one request, given a field's name and its URL. What it fetches counts towards the request's size. */
    BiFunction<String, String, ByteString> fetcherFor(HttpCall call, Pipeline pipeline) {
        Limits limits = pipeline.stage(StageRole.VISION)
                .or(() -> pipeline.stage(StageRole.THINKER))
                .map(StagePlan::limits)
                .orElse(Limits.defaults(StageRole.VISION));
        AtomicInteger count = new AtomicInteger();
        return (param, url) -> {
            if (count.incrementAndGet() > limits.maxImages()) {
                throw SegueException.invalid(
                        "max_images",
                        "The request has more images than the limit max_images of %d.".formatted(limits.maxImages()));
            }
            return new Download(call, param, limits).follow(url);
        };
    }

    /** Its refusals name a host but never a URL, which may hold a signature. */
    private final class Download {
        private final HttpCall call;
        private final String param;
        private final Limits limits;
        private final long deadlineNanos = System.nanoTime() + timeout.toNanos();
        private volatile ByteString data = ByteString.EMPTY;
        private volatile @Nullable RuntimeException overLimit;

        Download(HttpCall call, String param, Limits limits) {
            this.limits = limits;
            this.call = call;
            this.param = param;
        }

        ByteString follow(String url) {
            URI uri = allowed(parse(url));
            for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
                HttpResponse<Void> response = get(uri);
                if (response.statusCode() == 200) {
                    return data;
                }
                Optional<String> location = response.headers().firstValue("Location");
                if (response.statusCode() / 100 != 3 || location.isEmpty()) {
                    throw refusal("%s answered with status %d".formatted(uri.getHost(), response.statusCode()));
                }
                uri = allowed(uri.resolve(parse(location.get())));
            }
            throw refusal("it redirects more than " + MAX_REDIRECTS + " times");
        }

        private URI parse(String url) {
            try {
                return URI.create(url.replace(" ", "%20"));
            } catch (IllegalArgumentException _) {
                throw refusal("it is not a valid URL");
            }
        }

        private URI allowed(URI uri) {
            boolean secure = "https".equalsIgnoreCase(uri.getScheme());
            if (!(secure || "http".equalsIgnoreCase(uri.getScheme()))) {
                throw refusal("only data, http and https URLs are read, and never a file");
            }
            if (uri.getHost() == null || uri.getRawUserInfo() != null || uri.getPort() > 0xFFFF) {
                throw refusal("it needs a plain host and port, with no user or password");
            }
            String host = uri.getHost().toLowerCase(Locale.ROOT);
            int port = uri.getPort() >= 0 ? uri.getPort() : secure ? 443 : 80;
            if (!hosts.contains(host) && !hosts.contains(host + ":" + port)) {
                throw refusal("the host " + host + " is not allowed. Send the image as a data URL,"
                        + " or list the host under gateway.image_url_hosts");
            }
            return uri;
        }

        private HttpResponse<Void> get(URI uri) {
            CompletableFuture<HttpResponse<Void>> response = client.get()
                    .sendAsync(
                            HttpRequest.newBuilder(uri)
                                    .header("User-Agent", "Segue")
                                    .build(),
                            head -> head.statusCode() == 200
                                    ? BodySubscribers.ofByteArrayConsumer(piece -> piece.ifPresent(this::add))
                                    : BodySubscribers.limiting(BodySubscribers.discarding(), MAX_NOTICE_BYTES));
            call.whenOver(() -> response.cancel(true));
            try {
                return response.get(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
            } catch (TimeoutException _) {
                throw refusal("%s took over %d s".formatted(uri.getHost(), timeout.toSeconds()));
            } catch (CancellationException _) {
                throw refusal("the request ended first");
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
                throw SegueException.unavailable("The gateway is shutting down.");
            } catch (ExecutionException e) {
                if (overLimit != null) {
                    throw overLimit;
                }
                Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
                throw refusal("the connection to %s failed with %s"
                        .formatted(uri.getHost(), cause.getClass().getSimpleName()));
            }
        }

        /** Runs on the client's thread. Throwing ends the download, but the client does not pass the cause on as it is. */
        private synchronized void add(byte[] piece) {
            try {
                RequestBody.checkFileSize(param, data.size() + (long) piece.length, limits.maxInputBytes());
                call.body().charge(piece.length);
            } catch (RuntimeException e) {
                overLimit = e;
                throw e;
            }
            data = data.concat(ByteString.copyFrom(piece));
        }

        private SegueException refusal(String why) {
            return SegueException.invalid(param, "The image URL in %s cannot be fetched: %s.".formatted(param, why));
        }
    }
}
