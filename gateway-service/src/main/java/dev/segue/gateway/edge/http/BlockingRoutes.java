package dev.segue.gateway.edge.http;

import dev.segue.gateway.turn.Switchboard;
import java.util.List;
import java.util.function.Consumer;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.web.reactive.function.server.RequestPredicates;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerRequest;
import org.springframework.web.reactive.function.server.ServerResponse;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/**
 * The bridge from WebFlux to blocking code. A route runs on a virtual thread of its own, and answers through its {@link
 * HttpCall} or by throwing.
 */
public final class BlockingRoutes {
    private final Switchboard switchboard;

    BlockingRoutes(Switchboard switchboard) {
        this.switchboard = switchboard;
    }

    public RouterFunction<ServerResponse> get(String path, Consumer<HttpCall> route) {
        return only(List.of(HttpMethod.GET, HttpMethod.HEAD), path, route);
    }

    public RouterFunction<ServerResponse> post(String path, Consumer<HttpCall> route) {
        return only(List.of(HttpMethod.POST), path, route);
    }

    public RouterFunction<ServerResponse> delete(String path, Consumer<HttpCall> route) {
        return only(List.of(HttpMethod.DELETE), path, route);
    }

    /** For a path that takes both. */
    public RouterFunction<ServerResponse> getOrPost(String path, Consumer<HttpCall> get, Consumer<HttpCall> post) {
        return RouterFunctions.nest(RequestPredicates.method(HttpMethod.POST), post(path, post))
                .and(get(path, get));
    }

    public RouterFunction<ServerResponse> any(String path, Consumer<HttpCall> route) {
        return only(List.of(HttpMethod.values()), path, route);
    }

    private RouterFunction<ServerResponse> only(List<HttpMethod> methods, String path, Consumer<HttpCall> route) {
        return RouterFunctions.route(RequestPredicates.path(path), request -> {
            if (methods.contains(request.method())) {
                return serve(request, route);
            }
            methods.forEach(
                    method -> request.exchange().getResponse().getHeaders().add("Allow", method.name()));
            return Mono.error(new HttpRefusal(
                    HttpStatus.METHOD_NOT_ALLOWED, "", "%s takes %s.".formatted(path, methods.getFirst())));
        });
    }

    /** The result is empty, because the call has written the response itself. It is cancelled if the client leaves. */
    private Mono<ServerResponse> serve(ServerRequest request, Consumer<HttpCall> route) {
        return Mono.create(result -> {
            HttpCall call = new HttpCall(request, switchboard);
            result.onCancel(call::clientLeft);
            Thread.ofVirtual().name("http").start(() -> run(route, call, result));
        });
    }

    private static void run(Consumer<HttpCall> route, HttpCall call, MonoSink<ServerResponse> result) {
        try (call) {
            call.nameRequest();
            route.accept(call);
        } catch (RuntimeException | Error e) {
            if (!call.isAnswering() && !(e instanceof ClientGone)) {
                result.error(e);
                return;
            }
            call.breakOff(e);
        }
        result.success();
    }
}
