package dev.segue.gateway.edge.realtime;

import dev.segue.gateway.edge.http.Visit;
import dev.segue.gateway.memory.Arrival;
import dev.segue.operations.memory.Allotment;
import dev.segue.proto.SegueException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.http.websocketx.PongWebSocketFrame;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketCloseStatus;
import io.netty.util.ReferenceCountUtil;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.Exceptions;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;
import reactor.netty.http.server.HttpServerResponse;
import reactor.netty.http.server.WebsocketServerSpec;
import reactor.netty.http.websocket.WebsocketInbound;
import reactor.netty.http.websocket.WebsocketOutbound;

/** A WebSocket for blocking code: one thread reads, another writes, and neither side queues much behind a slow one. */
final class Socket {
    /** How long a client that reads nothing may keep its connection by not taking the closing frame. */
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);

    /** As bytes, as the parser's characters, as a string and decoded. */
    private static final int MESSAGE_COPIES = 4;

    private final WebsocketInbound in;
    private final WebsocketOutbound out;
    private final Channel channel;
    private final int maxMessageBytes;

    private final Arrival arrival;
    private final CompletableFuture<SegueException> full = new CompletableFuture<>();

    /** On the connection's own thread, before any frame is read. */
    private Socket(WebsocketInbound in, WebsocketOutbound out, int maxMessageBytes, Arrival arrival) {
        this.arrival = arrival;
        this.in = in.aggregateFrames(maxMessageBytes);
        this.out = out;
        this.channel = ((Connection) in).channel();
        this.maxMessageBytes = maxMessageBytes;
        channel.pipeline().addFirst(new Meter());
        onClosed(arrival::close);
    }

    /** Upgrades the request, and runs {@code handler} on a virtual thread. The connection ends when it returns. */
    static Mono<Void> accept(
            ServerWebExchange exchange,
            String subprotocol,
            int maxMessageBytes,
            Allotment memory,
            Consumer<Socket> handler) {
        if (!"websocket".equalsIgnoreCase(exchange.getRequest().getHeaders().getUpgrade())) {
            return Mono.error(SegueException.invalid("Upgrade", "This route takes a WebSocket, over HTTP/1.1."));
        }
        ServerHttpResponse response = exchange.getResponse();
        HttpServerResponse upgradable = ServerHttpResponseDecorator.getNativeResponse(response);
        WebsocketServerSpec.Builder spec = WebsocketServerSpec.builder().maxFramePayloadLength(maxMessageBytes);
        // Given a subprotocol that the client did not offer, Reactor Netty upgrades and then never runs the handler.
        if (exchange.getRequest()
                .getHeaders()
                .getValuesAsList("Sec-WebSocket-Protocol")
                .contains(subprotocol)) {
            spec.protocols(subprotocol);
        }
        return response.setComplete()
                .then(Mono.defer(() -> upgradable.sendWebsocket(
                        (in, out) -> {
                            Socket socket = new Socket(
                                    in,
                                    out,
                                    maxMessageBytes,
                                    new Arrival(memory, Visit.team(exchange).name(), MESSAGE_COPIES));
                            return Mono.fromFuture(CompletableFuture.runAsync(
                                    () -> handler.accept(socket), Thread::startVirtualThread));
                        },
                        spec.build())));
    }

    /** Runs {@code action} if there is no room for a message. A frame cannot be skipped, so nothing more is read. */
    void onFull(Consumer<SegueException> action) {
        var _ = full.thenAccept(action);
    }

    /** Gives each message to {@code reader}, until the client has no more. */
    void readAll(Consumer<byte[]> reader) {
        in.receiveFrames()
                .filter(frame -> !(frame instanceof PongWebSocketFrame))
                .map(frame -> ByteBufUtil.getBytes(frame.content()))
                .onErrorResume(this::unreadable)
                .subscribeWith(new Inbox(arrival))
                .readAll(reader);
    }

    /** Returns once the connection has taken the message; false if it is closed. */
    boolean write(byte[] text) {
        return channel.writeAndFlush(new TextWebSocketFrame(Unpooled.wrappedBuffer(text)))
                .awaitUninterruptibly()
                .isSuccess();
    }

    /** Runs {@code action} when the connection has ended, for whatever reason. It must not block. */
    void onClosed(Runnable action) {
        var _ = channel.closeFuture().addListener(_ -> action.run());
    }

    /** Says why, and ends the connection. */
    void close(WebSocketCloseStatus status) {
        sendClose(status.code(), status.reasonText()).block();
    }

    /** Ends the connection without a word, which frees a writer that is stuck. */
    void hangUp() {
        var _ = channel.close();
    }

    private Mono<byte[]> unreadable(Throwable error) {
        return Exceptions.unwrap(error) instanceof TooLongFrameException
                ? sendClose(
                                WebSocketCloseStatus.MESSAGE_TOO_BIG.code(),
                                "A message has at most " + maxMessageBytes + " bytes.")
                        .then(Mono.empty())
                : Mono.empty();
    }

    private Mono<Void> sendClose(int code, String reason) {
        return Mono.defer(() -> out.sendClose(code, reason))
                .timeout(CLOSE_TIMEOUT)
                .onErrorResume(_ -> Mono.fromRunnable(this::hangUp));
    }

    private final class Meter extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) {
            try {
                arrival.add(full.isDone() ? 0 : ((ByteBuf) bytes).readableBytes());
            } catch (SegueException e) {
                full.complete(e);
            }
            if (full.isDone()) {
                ReferenceCountUtil.release(bytes);
            } else {
                context.fireChannelRead(bytes);
            }
        }
    }
}
