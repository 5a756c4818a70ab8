package dev.segue.relay;

import dev.segue.v1.ExecutionPlan;
import java.util.Map;
import java.util.Optional;

/** The first steps with an OpenAI-compatible server. */
public final class RemoteServer {
    private RemoteServer() {}

    /** For a server that someone else runs. It must answer, and take the key. */
    public static EngineClient connect(RemoteApi api, Map<String, String> environment) {
        EngineClient client = new EngineClient(
                api.baseUrl(),
                key(api, environment)
                        .orElseThrow(() -> new EngineException("api_key_env names " + api.apiKeyEnv()
                                + ", which is not set. Put the server's key in it.")));
        requireAccepted(
                client.status(api.models())
                        .orElseThrow(() -> new EngineException(
                                "Nothing answers at " + api.baseUrl() + ". Start the server, or correct base_url.")),
                api);
        return client;
    }

    /** Empty if the variable that should hold it is not set. */
    public static Optional<EngineKey> key(RemoteApi api, Map<String, String> environment) {
        String variable = api.apiKeyEnv();
        return variable == null
                ? Optional.of(EngineKey.NONE)
                : Optional.ofNullable(environment.get(variable))
                        .filter(value -> !value.isBlank())
                        .map(value -> EngineKey.of(variable, value));
    }

    /** Only a refusal of the key counts, since not every server lists its models. */
    public static void requireAccepted(int status, RemoteApi api) {
        if (EngineErrors.refusesKey(status)) {
            throw new EngineException("The server at " + api.baseUrl() + " answered HTTP " + status
                    + (api.apiKeyEnv() == null
                            ? ". Name the variable that holds its key in api_key_env."
                            : " to the key in " + api.apiKeyEnv() + "."));
        }
    }

    /** The API says nothing of devices, so none is claimed. */
    public static ExecutionPlan.Builder execution(RemoteApi api) {
        return ExecutionPlan.newBuilder()
                .setModel(api.model())
                .setRequestedDevice("external")
                .setObservedDevice("unknown");
    }
}
