package dev.segue.text.backend.llamaserver;

import dev.segue.deployment.child.ChildProcess;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageFacts;
import dev.segue.proto.SegueException;
import dev.segue.relay.EngineClient;
import dev.segue.relay.EngineException;
import dev.segue.relay.EngineKey;
import dev.segue.text.external.EngineProcess;
import dev.segue.text.external.PinnedFile;
import dev.segue.text.external.Pins;
import dev.segue.v1.Abilities;
import dev.segue.v1.ExecutionPlan;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * A llama-server that is running where it was asked to.
 *
 * @param requestTokens the context that one request may fill, which the server caps at what the model was trained on
 * @param knowsTools whether the model's template takes tools; if not, the server drops them without a word
 */
record LlamaServer(
        EngineProcess process, EngineClient client, StageFacts facts, int requestTokens, boolean knowsTools) {
    private static final String HOST = "127.0.0.1";

    /** The model first, the program last. */
    static List<PinnedFile> files(LlamaServerBackend backend) {
        return Stream.concat(backend.shards().stream(), Stream.of(backend.mmproj(), backend.server()))
                .filter(Objects::nonNull)
                .toList();
    }

    static LlamaServer start(LlamaServerBackend backend, StageContext context, Runnable onLost) {
        Map<String, String> hashes = Pins.verify(files(backend), context);
        EngineKey key = EngineKey.random();
        Placement placement = new Placement(backend.mmproj() != null);
        ChildProcess.Builder child = ChildProcess.builder(command(backend, context.plan()))
                .environment(key.asVariable("LLAMA_API_KEY"))
                // The flag for its web page has had two names, and an unknown variable is harmless.
                .environment(Map.of("LLAMA_ARG_UI", "false", "LLAMA_ARG_WEBUI", "false"))
                // Sampling on the CPU halves a GPU's rate at 64 streams. Older servers have no such flag.
                .environment(backend.device().equals("cpu") ? Map.of() : Map.of("LLAMA_ARG_BACKEND_SAMPLING", "true"))
                .logFile(backend.logFile())
                .onLine(placement::read);
        EngineProcess process = EngineProcess.start("llama-server", child, key);
        try {
            int port = process.await(placement::port);
            EngineClient client = new EngineClient(URI.create("http://" + HOST + ":" + port), key);
            // Unlike /health, this needs the key, so an answer comes from our child.
            JsonNode props = process.await(() -> client.tryGet("/props"));
            String device = placement.confirm(backend.device(), backend.expectedDeviceName());
            int requestTokens = props.at("/default_generation_settings/n_ctx").asInt(backend.contextTokens());
            process.onLost(onLost);
            return new LlamaServer(
                    process,
                    client,
                    facts(backend, process.pid(), hashes, device),
                    Math.min(requestTokens, backend.contextTokens()),
                    props.at("/chat_template_caps/supports_tool_calls").asBoolean(false));
        } catch (RuntimeException e) {
            process.close();
            throw e instanceof SegueException ? new EngineException("llama-server failed: " + e.getMessage(), e) : e;
        }
    }

    static List<String> command(LlamaServerBackend backend, StagePlan plan) {
        boolean cpu = backend.device().equals("cpu");
        int slots = plan.limits().slots();
        int batch = Math.max(backend.maxBatchedTokens(), slots);
        List<String> words = new ArrayList<>();
        add(words, backend.server().path(), "--model", backend.model().path());
        // It takes a free port and prints it, so no other program can get there first.
        add(words, "--host", HOST, "--port", 0, "--offline");
        // Level 4 prints the model's buffers. Level 5 would print prompts too.
        add(words, "--log-verbosity", 4, "--log-colors", "off");
        // Left to fit the model, it would quietly keep some layers on the CPU.
        add(words, "--device", cpu ? "none" : backend.device(), "--gpu-layers", cpu ? 0 : "all", "--fit", "off");
        add(words, "--ctx-size", backend.contextTokens(), "--parallel", slots, "--kv-unified", "--no-context-shift");
        add(words, "--batch-size", batch, "--ubatch-size", batch, "--threads", plan.threads());
        // Its prompt cache and its checkpoints would grow by gigabytes that no lease covers.
        add(words, "--cache-ram", 0, "--ctx-checkpoints", 0);
        // Each open connection holds one of its threads, and a call has a stream and a side request.
        add(words, "--threads-http", 2 * slots + 2, "--slots", "--jinja", "--no-prefill-assistant");
        if (backend.mmproj() != null) {
            add(words, "--mmproj", backend.mmproj().path(), cpu ? "--no-mmproj-offload" : "--mmproj-offload");
        }
        return words;
    }

    private static StageFacts facts(LlamaServerBackend backend, long pid, Map<String, String> hashes, String device) {
        List<String> weights = List.copyOf(hashes.values()).subList(0, hashes.size() - 1);
        return new StageFacts(
                ExecutionPlan.newBuilder()
                        .setWorkerPid(pid)
                        .setModel(backend.model().path().toString())
                        .setModelRevision(weights.getFirst())
                        .putAllModelHashes(hashes)
                        .setRequestedDevice(backend.device())
                        .setObservedDevice(device)
                        .putLimits("context_tokens", backend.contextTokens())
                        .putLimits("max_num_batched_tokens", backend.maxBatchedTokens())
                        .build(),
                Abilities.newBuilder()
                        .setModelFingerprint(Pins.fingerprint(weights))
                        .build(),
                backend.contextTokens());
    }

    private static void add(List<String> words, Object... more) {
        Stream.of(more).map(Object::toString).forEach(words::add);
    }
}
