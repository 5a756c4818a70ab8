package dev.segue.text.backend.openai;

import dev.segue.deployment.child.ChildProcess;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageFacts;
import dev.segue.relay.EngineClient;
import dev.segue.relay.EngineException;
import dev.segue.relay.EngineKey;
import dev.segue.relay.RemoteApi;
import dev.segue.relay.RemoteServer;
import dev.segue.text.external.EngineProcess;
import dev.segue.text.external.Pins;
import dev.segue.v1.Abilities;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * An OpenAI-compatible server that has answered.
 *
 * @param process null if someone else runs the server
 */
record OpenAiServer(@Nullable EngineProcess process, EngineClient client, StageFacts facts) {
    private static final int UNAVAILABLE = 503;

    static OpenAiServer connect(
            OpenAiBackend backend, StageContext context, Map<String, String> environment, Runnable onLost) {
        RemoteApi api = backend.api();
        if (backend.command().isEmpty()) {
            return new OpenAiServer(null, RemoteServer.connect(api, environment), facts(backend, 0, Map.of()));
        }
        EngineKey key = RemoteServer.key(api, environment).orElseGet(EngineKey::random);
        EngineClient client = new EngineClient(api.baseUrl(), key);
        URI models = api.models();
        Map<String, String> hashes = Pins.verify(backend.artifacts(), context);
        // Asked without the key, since whoever answers is not ours.
        try (EngineClient stranger = new EngineClient(api.baseUrl(), EngineKey.NONE)) {
            if (stranger.status(models).isPresent()) {
                throw new EngineException("A server already answers at " + api.baseUrl()
                        + ", where the command's would. Stop it, choose another port, or drop the command to use it.");
            }
        }
        ChildProcess.Builder child = ChildProcess.builder(backend.command())
                .environment(api.apiKeyEnv() == null ? Map.of() : key.asVariable(api.apiKeyEnv()))
                .logFile(backend.logFile());
        EngineProcess process = EngineProcess.start(backend.command().getFirst(), child, key);
        try {
            RemoteServer.requireAccepted(process.await(() -> ready(client, models)), api);
            process.onLost(onLost);
            return new OpenAiServer(process, client, facts(backend, process.pid(), hashes));
        } catch (RuntimeException e) {
            process.close();
            throw e;
        }
    }

    /** Some servers list their model while it still loads, and say so only at /health. */
    private static Optional<Integer> ready(EngineClient client, URI models) {
        OptionalInt status = client.status(models);
        boolean loading = status.orElse(UNAVAILABLE) == UNAVAILABLE
                || client.status(models.resolve("../health")).orElse(UNAVAILABLE) == UNAVAILABLE;
        return loading ? Optional.empty() : Optional.of(status.orElseThrow());
    }

    private static StageFacts facts(OpenAiBackend backend, long pid, Map<String, String> hashes) {
        List<String> identity = new ArrayList<>(List.of(backend.api().model()));
        hashes.values().stream().sorted().forEach(identity::add);
        return new StageFacts(
                RemoteServer.execution(backend.api())
                        .setWorkerPid(pid)
                        .putAllModelHashes(hashes)
                        .putLimits("context_tokens", backend.contextTokens())
                        .build(),
                Abilities.newBuilder()
                        .setModelFingerprint(Pins.fingerprint(identity))
                        .setSpeaks(backend.speaks())
                        .build(),
                backend.contextTokens());
    }
}
