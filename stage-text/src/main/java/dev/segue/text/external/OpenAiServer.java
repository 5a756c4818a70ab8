package dev.segue.text.external;

import dev.segue.deployment.backend.OpenAiBackend;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageFacts;
import dev.segue.launcher.ChildProcess;
import dev.segue.v1.Abilities;
import dev.segue.v1.ExecutionPlan;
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
        EngineKey key = key(backend, environment);
        EngineClient client = new EngineClient(backend.baseUrl(), key);
        URI models = URI.create(backend.baseUrl() + "/models");
        if (backend.command().isEmpty()) {
            requireAccepted(
                    client.status(models)
                            .orElseThrow(() -> new EngineException("Nothing answers at " + backend.baseUrl()
                                    + ". Start the server, correct base_url, or give a command that starts it.")),
                    backend);
            return new OpenAiServer(null, client, facts(backend, 0, Map.of()));
        }

        Map<String, String> hashes = Pins.verify(backend.artifacts(), context);
        // Asked without the key, since whoever answers is not ours.
        try (EngineClient stranger = new EngineClient(backend.baseUrl(), EngineKey.NONE)) {
            if (stranger.status(models).isPresent()) {
                throw new EngineException("A server already answers at " + backend.baseUrl()
                        + ", where the command's would. Stop it, choose another port, or drop the command to use it.");
            }
        }
        ChildProcess.Builder child = ChildProcess.builder(backend.command())
                .environment(backend.apiKeyEnv() == null ? Map.of() : key.asVariable(backend.apiKeyEnv()))
                .logFile(backend.logFile());
        EngineProcess process = EngineProcess.start(backend.command().getFirst(), child, key);
        try {
            requireAccepted(process.await(() -> ready(client, models)), backend);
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

    private static EngineKey key(OpenAiBackend backend, Map<String, String> environment) {
        String variable = backend.apiKeyEnv();
        if (variable == null) {
            return EngineKey.NONE;
        }
        String value = environment.getOrDefault(variable, "");
        if (!value.isBlank()) {
            return EngineKey.of(variable, value);
        }
        if (backend.command().isEmpty()) {
            throw new EngineException(
                    "api_key_env names " + variable + ", which is not set. Put the server's key in it.");
        }
        return EngineKey.random();
    }

    /** Only a refusal of the key counts, since not every server lists its models. */
    private static void requireAccepted(int status, OpenAiBackend backend) {
        if (EngineErrors.refusesKey(status)) {
            throw new EngineException("The server at " + backend.baseUrl() + " answered HTTP " + status
                    + (backend.apiKeyEnv() == null
                            ? ". Name the variable that holds its key in api_key_env."
                            : " to the key in " + backend.apiKeyEnv() + "."));
        }
    }

    /** The API says nothing of devices, so none is claimed. */
    private static StageFacts facts(OpenAiBackend backend, long pid, Map<String, String> hashes) {
        List<String> identity = new ArrayList<>(List.of(backend.model()));
        hashes.values().stream().sorted().forEach(identity::add);
        return new StageFacts(
                ExecutionPlan.newBuilder()
                        .setWorkerPid(pid)
                        .setModel(backend.model())
                        .putAllModelHashes(hashes)
                        .setRequestedDevice("external")
                        .setObservedDevice("unknown")
                        .putLimits("context_tokens", backend.contextTokens())
                        .build(),
                Abilities.newBuilder()
                        .setModelFingerprint(Pins.fingerprint(identity))
                        .setSpeaks(backend.speaks())
                        .build(),
                backend.contextTokens());
    }
}
