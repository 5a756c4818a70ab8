package dev.segue.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.segue.proto.SegueException;
import dev.segue.v1.FailureCode;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Maps an engine's errors to Segue's, so that only the engine's own faults count against its replica. */
public final class EngineErrors {
    private static final Pattern OVERFLOW =
            Pattern.compile("(?i)context.(length|size|window)|maximum model length|max_model_len");

    private final EngineKey key;

    EngineErrors(EngineKey key) {
        this.key = key;
    }

    static boolean refusesKey(int status) {
        return status == 401 || status == 403;
    }

    public static SegueException malformed(String what) {
        return SegueException.internal("The engine sent " + what + ".", null);
    }

    public static SegueException overflow(int promptTokens, int replyTokens, int contextTokens) {
        String reply = replyTokens == 0 ? "" : " and the reply may have " + replyTokens;
        return SegueException.invalid(
                "context_tokens",
                "The prompt has " + promptTokens + " tokens" + reply + ", but the context holds " + contextTokens
                        + ". Shorten the prompt, lower the token cap or raise context_tokens.");
    }

    SegueException lost(Throwable cause) {
        return SegueException.unavailable("The connection to the engine failed: " + key.redact(cause.toString()));
    }

    SegueException of(int status, byte[] body) {
        return of(
                status,
                EngineJson.parse(body).orElseGet(() -> EngineJson.object().put("message", new String(body, UTF_8))));
    }

    /** An error inside a stream, where its status is in its body, if anywhere. */
    SegueException of(JsonNode event) {
        JsonNode error = unwrap(event);
        boolean invalid = error.path("type").asString("").equals("invalid_request_error");
        return of(error.path("code").intValue(invalid ? 400 : 500), event);
    }

    private SegueException of(int status, JsonNode body) {
        JsonNode error = unwrap(body);
        if (error.has("n_prompt_tokens") && error.has("n_ctx")) {
            return overflow(
                    error.path("n_prompt_tokens").asInt(0),
                    0,
                    error.path("n_ctx").asInt(0));
        }
        if (refusesKey(status)) {
            // The fault is not the caller's, and such a message often quotes part of the key.
            return SegueException.unavailable(
                    "The engine refused Segue's key with HTTP " + status + ". See api_key_env.");
        }
        String said = key.redact(message(error));
        String message = "The engine answered HTTP " + status + ": " + said;
        return switch (status) {
            case 400, 413, 415, 422 ->
                SegueException.invalid(
                        OVERFLOW.matcher(said).find()
                                ? "context_tokens"
                                : key.redact(error.path("param").stringValue("")),
                        message);
            case 404, 405, 501 -> SegueException.unsupported("", message + " Check base_url and model.");
            case 429 -> SegueException.full("engine", message);
            case 408, 504 -> new SegueException(FailureCode.FAILURE_CODE_TIMEOUT, message);
            case 502, 503 -> SegueException.unavailable(message);
            default -> SegueException.internal(message, null);
        };
    }

    private static JsonNode unwrap(JsonNode body) {
        return body.hasNonNull("error") ? body.path("error") : body;
    }

    private static String message(JsonNode error) {
        JsonNode text =
                error.optional("message").or(() -> error.optional("detail")).orElse(error);
        return text.isString() ? text.stringValue() : text.toString();
    }
}
