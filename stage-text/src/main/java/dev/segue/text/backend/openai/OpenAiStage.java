package dev.segue.text.backend.openai;

import dev.segue.deployment.backend.Limits;
import dev.segue.kit.Call;
import dev.segue.kit.Stage;
import dev.segue.kit.StageFacts;
import dev.segue.models.Digests;
import dev.segue.proto.SegueException;
import dev.segue.proto.StageMethod;
import dev.segue.relay.EngineEvents;
import dev.segue.text.external.EngineRequestBody;
import dev.segue.text.external.Markers;
import dev.segue.text.external.OpenAiRequest;
import dev.segue.text.external.ReplyRelay;
import dev.segue.text.external.ThinkInput;
import dev.segue.text.format.ReplyShape;
import dev.segue.v1.FailureCode;
import dev.segue.v1.FinishReason;
import dev.segue.v1.ReplyFormat;
import dev.segue.v1.Sampling;
import dev.segue.v1.ThinkFinish;
import dev.segue.v1.ThinkRequest;
import dev.segue.v1.ThinkResponse;
import dev.segue.v1.ThinkStart;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The thinker on any OpenAI-compatible server. The API has no abort, so a request is let go by closing its connection. */
final class OpenAiStage implements Stage<ThinkRequest, ThinkResponse> {

    /** Two minutes of speech, for a server that sends a reply's audio in one piece. */
    private static final int MAX_SPEECH_EVENT_BYTES = 8 << 20;

    /** Fields that Segue sends unasked, and that a strict server refuses by name. */
    private static final List<String> UNASKED = List.of(
            "min_p",
            "chat_template_kwargs",
            "stream_options",
            "seed",
            "max_tokens",
            "cache_salt",
            "temperature",
            "top_p");

    private final OpenAiServer server;
    private final OpenAiBackend backend;
    private final Limits limits;
    private final boolean ollama;
    private final Set<String> refusedFields = ConcurrentHashMap.newKeySet();

    OpenAiStage(OpenAiServer server, OpenAiBackend backend, Limits limits) {
        this.server = server;
        this.backend = backend;
        this.limits = limits;
        this.ollama = !backend.speaks() && Ollama.isBehind(server.client());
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
    public void serve(Call<ThinkRequest, ThinkResponse> call) {
        ThinkInput input = ThinkInput.receive(call, limits, backend.systemPrompt(), backend.speaks());
        ThinkStart start = input.start();
        if (start.hasVoice() && (!backend.speaks() || start.hasPrompt())) {
            throw SegueException.unsupported("voice", "This engine speaks only with speaks: true, in a conversation.");
        }
        if (start.hasPrompt() && start.getFormat().getToolsCount() > 0) {
            throw SegueException.unsupported("tools", "This engine takes tools only with a conversation.");
        }
        if (start.getPrefillOnly()) {
            // The API cannot fill a cache without a reply, which a server may charge for.
            call.send(ReplyRelay.leased(0));
            call.send(ThinkResponse.newBuilder()
                    .setFinish(ThinkFinish.newBuilder().setFinishReason(FinishReason.FINISH_REASON_STOP))
                    .build());
            return;
        }
        long begunNanos = System.nanoTime();
        ReplyRelay relay = new ReplyRelay(
                call, input, ReplyShape.of(ReplyFormat.getDefaultInstance()).newParser(), limits);
        ThinkResponse finish;
        try (EngineEvents events = open(input, call)) {
            finish = relay.run(ReplyRelay.firstOf(events), events, 0);
        } finally {
            call.addComputeNanos(System.nanoTime() - begunNanos);
        }
        call.send(finish);
    }

    @Override
    public void close() {
        server.client().close();
        if (server.process() != null) {
            server.process().close();
        }
    }

    /** Asks again without the fields that the server refuses, and remembers them if that helped. */
    private EngineEvents open(ThinkInput input, Call<?, ?> call) {
        EngineRequestBody body = OpenAiRequest.body(input.start(), backend.api().model(), cap(input));
        Markers.defuse(body.json(), Markers::isSuspect);
        if (!call.cacheScope().isEmpty()) {
            // vLLM and SGLang keep prefixes apart by it.
            body.json().put("cache_salt", Digests.ofText(call.cacheScope()));
        }
        int maxEventBytes = backend.speaks() ? MAX_SPEECH_EVENT_BYTES : ReplyRelay.MAX_TEXT_EVENT_BYTES;
        if (ollama) {
            String path = Ollama.translate(body.json(), input.start());
            return server.client().stream(body.to(path), maxEventBytes, call, Duration.ZERO)
                    .translated(Ollama::chunk);
        }
        Sampling sampling = input.start().getSampling();
        Map<String, Boolean> asked = Map.of("temperature", sampling.hasTemperature(), "top_p", sampling.hasTopP());
        Set<String> refused = new HashSet<>(refusedFields);
        while (true) {
            refused.stream()
                    .filter(field -> !asked.getOrDefault(field, false))
                    .forEach(field -> avoid(field, body.json()));
            try {
                EngineEvents events = server.client().stream(
                        body.to(OpenAiRequest.path(input.start())), maxEventBytes, call, Duration.ZERO);
                refusedFields.addAll(refused);
                return events;
            } catch (SegueException e) {
                if (!refused.addAll(unknownFields(e))) {
                    throw e;
                }
            }
        }
    }

    /** A server refuses a cap that does not fit beside the prompt, so one that nobody chose leaves that half the context. */
    private int cap(ThinkInput input) {
        boolean ownLimit =
                input.start().getUntilLimit() && !input.start().getSampling().hasMaxNewTokens();
        return ownLimit ? Math.min(input.cap(), backend.contextTokens() / 2) : input.cap();
    }

    private static List<String> unknownFields(SegueException refusal) {
        String message = refusal.failure().getMessage();
        boolean unknown = refusal.code() == FailureCode.FAILURE_CODE_INVALID_REQUEST
                && message.matches("(?is).*(unknown|unrecogni|unexpected|unsupported|not (yet )?supported|extra).*");
        return unknown ? UNASKED.stream().filter(message::contains).toList() : List.of();
    }

    private static void avoid(String field, ObjectNode json) {
        JsonNode value = json.remove(field);
        if (value != null && field.equals("max_tokens")) {
            json.set("max_completion_tokens", value);
        }
    }
}
