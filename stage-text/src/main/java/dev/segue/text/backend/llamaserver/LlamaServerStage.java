package dev.segue.text.backend.llamaserver;

import dev.segue.deployment.backend.Limits;
import dev.segue.kit.Call;
import dev.segue.kit.Stage;
import dev.segue.kit.StageFacts;
import dev.segue.proto.SegueException;
import dev.segue.proto.StageMethod;
import dev.segue.relay.EngineErrors;
import dev.segue.relay.EngineEvents;
import dev.segue.text.external.ReplyRelay;
import dev.segue.text.external.ThinkInput;
import dev.segue.text.format.CallStyle;
import dev.segue.text.format.ReplyShapes;
import dev.segue.v1.Part;
import dev.segue.v1.ThinkRequest;
import dev.segue.v1.ThinkResponse;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/** The thinker on a llama-server of its own. A call ends only once the server says that its slot is idle. */
final class LlamaServerStage implements Stage<ThinkRequest, ThinkResponse> {
    private static final Logger log = LoggerFactory.getLogger(LlamaServerStage.class);

    /** Until the server has taken a request, an idle slot proves nothing, so an abort waits this long for it to. */
    private static final Duration TAKE_GRACE = Duration.ofSeconds(30);

    /** Nothing interrupts the encoding of an image, which takes a CPU some seconds for each of its views. */
    private static final Duration LET_GO_TIMEOUT = Duration.ofMinutes(2);

    /**
     * The server finds a closed connection when it next writes to it, or else after a second in which nothing wakes it.
     * A poll wakes it, so polls start quick and end up more than a second apart.
     */
    private static final Duration FIRST_POLL = Duration.ofMillis(10);

    private static final Duration LAST_POLL = Duration.ofMillis(1200);

    private final LlamaServer server;
    private final LlamaServerBackend backend;
    private final Limits limits;
    private final LlamaTokens tokens;
    private final Slots slots;
    private final ReplyShapes shapes = new ReplyShapes();

    LlamaServerStage(LlamaServer server, LlamaServerBackend backend, Limits limits) {
        this.server = server;
        this.backend = backend;
        this.limits = limits;
        this.tokens = new LlamaTokens(server.client());
        this.slots = new Slots(limits.slots(), backend.contextTokens());
    }

    @Override
    public StageMethod<ThinkRequest, ThinkResponse> method() {
        return StageMethod.THINK;
    }

    @Override
    public StageFacts facts() {
        return server.facts();
    }

    @Override
    public Map<String, Long> leased() {
        return Map.of("context_tokens", slots.leasedTokens());
    }

    @Override
    public void serve(Call<ThinkRequest, ThinkResponse> call) {
        ThinkInput given = ThinkInput.receive(call, limits, backend.systemPrompt(), false);
        ThinkInput input = given.start().getPrefillOnly() ? new ThinkInput(given.start(), 1) : given;
        if (input.start().hasVoice()) {
            throw SegueException.unsupported("voice", "llama-server cannot speak. Add a talker to the pipeline.");
        }
        if (backend.mmproj() == null && input.parts().stream().anyMatch(Part::hasImage)) {
            throw SegueException.unsupported("image", "llama-server cannot see without an mmproj_file.");
        }
        LlamaRequest request = LlamaRequest.of(
                input, server.knowsTools(), format -> shapes.of(call.cacheScope(), format, CallStyle.JSON));
        tokens.defuse(request.body().json());
        int[] prompt = tokens.of(request.body().json());
        ThinkResponse finish;
        try (Slots.Taken slot = slots.take(call.cacheScope(), prompt, needed(prompt.length, input))) {
            call.throwIfStopped();
            long begunNanos = System.nanoTime();
            boolean serverDone = false;
            request.body().json().put("id_slot", slot.id()).put("cache_prompt", slot.mayUseCache());
            try (EngineEvents events = server.client().stream(
                    request.body().to(request.path()), ReplyRelay.MAX_TEXT_EVENT_BYTES, call, TAKE_GRACE)) {
                JsonNode first = ReplyRelay.firstOf(events);
                int promptTokens = first.at("/prompt_progress/total").asInt(prompt.length);
                slot.resize(needed(promptTokens, input));
                finish = new ReplyRelay(call, input, request.parser(), limits).run(first, events, promptTokens);
                slot.overwritten();
                serverDone = events.sawDone();
            } finally {
                if (!serverDone) {
                    awaitIdle(slot.id());
                }
                call.addComputeNanos(System.nanoTime() - begunNanos);
            }
        }
        call.send(finish);
    }

    @Override
    public void close() {
        server.client().close();
        server.process().close();
    }

    /** A cap that the caller chose must fit. The default one shrinks, since the server stops where the context ends. */
    private int needed(int promptTokens, ThinkInput input) {
        int context = server.requestTokens();
        boolean chosen = input.start().getSampling().hasMaxNewTokens();
        if (promptTokens + (chosen ? input.cap() : 1) > context) {
            throw EngineErrors.overflow(promptTokens, chosen ? input.cap() : 0, context);
        }
        return Math.min(promptTokens + input.cap(), context);
    }

    private void awaitIdle(int slotId) {
        long begunNanos = System.nanoTime();
        long pauseNanos = FIRST_POLL.toNanos();
        while (server.process().isAlive() && !isIdle(slotId)) {
            if (System.nanoTime() - begunNanos > LET_GO_TIMEOUT.toNanos()) {
                log.error("llama-server has not let go of a request in {} s; killing it", LET_GO_TIMEOUT.toSeconds());
                server.process().kill();
                return;
            }
            LockSupport.parkNanos(pauseNanos);
            pauseNanos = Math.min(2 * pauseNanos, LAST_POLL.toNanos());
        }
    }

    private boolean isIdle(int slotId) {
        return server.client().tryGet("/slots").stream()
                .flatMap(JsonNode::valueStream)
                .anyMatch(slot -> slot.path("id").asInt(-1) == slotId
                        && !slot.path("is_processing").asBoolean(true));
    }
}
