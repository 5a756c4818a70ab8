package dev.segue.relay;

import java.net.http.HttpRequest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;

/** An engine's key. It goes into a header or a child's environment, and nowhere else. */
public final class EngineKey {
    public static final EngineKey NONE = new EngineKey("");

    private final String secret;

    private EngineKey(String secret) {
        this.secret = secret;
    }

    public static EngineKey random() {
        byte[] bytes = new byte[32];
        new SecureRandom().nextBytes(bytes);
        return new EngineKey(HexFormat.of().formatHex(bytes));
    }

    /** A key from a mounted secret often ends in a line break, so the ends are trimmed. */
    static EngineKey of(String variable, String value) {
        // The HTTP client would quote a bad header in its exception.
        if (!value.strip().matches("[ -~]+")) {
            throw new EngineException("The key in " + variable + " has characters that an HTTP header cannot carry.");
        }
        return new EngineKey(value.strip());
    }

    HttpRequest.Builder sign(HttpRequest.Builder request) {
        return secret.isEmpty() ? request : request.header("Authorization", "Bearer " + secret);
    }

    public Map<String, String> asVariable(String name) {
        return Map.of(name, secret);
    }

    /** For what an engine wrote, which may quote the key. */
    public String redact(String text) {
        return secret.isEmpty() ? text : text.replace(secret, "***");
    }
}
