package dev.segue.relay;

import dev.segue.deployment.yaml.Section;
import dev.segue.deployment.yaml.Value;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * Where an OpenAI-compatible server is.
 *
 * @param baseUrl up to and including {@code /v1}
 * @param apiKeyEnv the environment variable that holds the server's key, if it has one
 */
public record RemoteApi(URI baseUrl, String model, @Nullable String apiKeyEnv) {
    public static final String KEYS = "base_url model api_key_env";

    public static RemoteApi read(Section settings) {
        return new RemoteApi(
                baseUrl(settings.require("base_url")),
                settings.require("model").word(),
                settings.find("api_key_env").map(RemoteApi::variable).orElse(null));
    }

    public String summary() {
        return model + " at " + baseUrl;
    }

    public URI models() {
        return URI.create(baseUrl + "/models");
    }

    // Neither of the next two quotes the value, which may be a key that was put in the wrong place.

    private static String variable(Value value) {
        if (!value.word().matches("[A-Za-z_]\\w*")) {
            throw value.error("api_key_env must be the name of an environment variable, not the key itself.");
        }
        return value.word();
    }

    private static URI baseUrl(Value value) {
        if (value.word().contains("@")) {
            throw value.error("base_url must not hold a password. Name the key's variable in api_key_env.");
        }
        URI url = value.url();
        if (url.getQuery() != null || url.getFragment() != null) {
            throw value.error("base_url must be a URL such as http://127.0.0.1:8000/v1, without a query.");
        }
        String path = url.getRawPath().replaceAll("/+$", "");
        return url.resolve(path.isEmpty() ? "/v1" : path);
    }
}
