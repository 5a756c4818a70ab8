package dev.segue.gateway.edge.realtime;

import dev.segue.gateway.edge.http.Field;
import dev.segue.gateway.edge.http.Json;
import dev.segue.gateway.session.Session;
import dev.segue.proto.SegueException;
import dev.segue.v1.ConverseRequest;
import dev.segue.v1.ConverseResponse;
import dev.segue.v1.SessionMode;
import dev.segue.v1.SessionSettings;
import io.netty.handler.codec.http.websocketx.WebSocketCloseStatus;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/** One WebSocket and its session, from the first event to the closing frame. */
final class RealtimeCall {
    private static final Logger log = LoggerFactory.getLogger(RealtimeCall.class);

    private final Socket socket;
    private final ClientEvents clientEvents;
    private final ServerEvents serverEvents;

    RealtimeCall(Socket socket, ClientEvents clientEvents, boolean extended) {
        this.socket = socket;
        this.clientEvents = clientEvents;
        this.serverEvents = new ServerEvents(this::write, extended);
    }

    /** A refusal comes as an event, because a browser cannot read the response to a failed upgrade. */
    void run(Supplier<Session> opener, boolean transcription) {
        try (Session session = opener.get()) {
            socket.onClosed(session::close);
            socket.onFull(session::finish);
            session.onDropped(_ -> socket.hangUp());
            if (transcription) {
                beginTranscribing(session);
            }
            Thread.ofVirtual().name("realtime").start(() -> submitCommands(session));
            relayEvents(session);
        } catch (SegueException e) {
            end(e);
        }
    }

    /** The client's first event is to show the mode that its URL asked for. */
    private void beginTranscribing(Session session) {
        var _ = session.next();
        session.submit(ConverseRequest.newBuilder()
                .setConfigure(SessionSettings.newBuilder().setMode(SessionMode.SESSION_MODE_TRANSCRIPTION))
                .build());
        ConverseResponse answer = session.next().orElseThrow(() -> SegueException.unavailable("The session ended."));
        if (answer.hasRefused()) {
            throw new SegueException(answer.getRefused().getFailure());
        }
        serverEvents.tell(answer.toBuilder().setOpened(answer.getConfigured()).build());
    }

    private void submitCommands(Session session) {
        try {
            socket.readAll(message -> submit(message, session));
        } catch (RuntimeException e) {
            log.error("A realtime session's reader failed", e);
        } finally {
            session.close();
        }
    }

    private void submit(byte[] message, Session session) {
        String eventId = "";
        try {
            Field event = clientEvents.parse(message);
            eventId = event.get("event_id").textOr("");
            session.submit(ClientEvents.command(event).setEventId(eventId).build());
        } catch (SegueException e) {
            session.refuse(eventId, e);
        }
    }

    /** The session stays open until the last frame is out, so that a gateway which is draining waits for it. */
    private void relayEvents(Session session) {
        try {
            for (Optional<ConverseResponse> event = session.next(); event.isPresent(); event = session.next()) {
                serverEvents.tell(event.get());
            }
            socket.close(WebSocketCloseStatus.NORMAL_CLOSURE);
        } catch (SegueException e) {
            end(e);
        }
    }

    private void end(SegueException why) {
        serverEvents.tellEnd(why.failure());
        socket.close(
                switch (why.code()) {
                    case FAILURE_CODE_TIMEOUT -> WebSocketCloseStatus.NORMAL_CLOSURE;
                    case FAILURE_CODE_UNAVAILABLE -> WebSocketCloseStatus.SERVICE_RESTART;
                    case FAILURE_CODE_FULL -> WebSocketCloseStatus.TRY_AGAIN_LATER;
                    case FAILURE_CODE_UNSUPPORTED, FAILURE_CODE_FORBIDDEN, FAILURE_CODE_UNAUTHENTICATED ->
                        WebSocketCloseStatus.POLICY_VIOLATION;
                    default -> WebSocketCloseStatus.INTERNAL_SERVER_ERROR;
                });
    }

    private void write(ObjectNode event) {
        if (!socket.write(Json.bytes(event))) {
            socket.hangUp();
        }
    }
}
