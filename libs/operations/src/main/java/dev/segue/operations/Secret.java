package dev.segue.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.segue.deployment.DeploymentException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;

/** A key or a shared secret, which may be unset. */
public final class Secret {
    private static final int RANDOM_BYTES = 32;

    private final String value;

    /** White space around it is dropped, as secret files often end in some. */
    public Secret(String value) {
        this.value = value.strip();
    }

    /** From the variable, or else from the file that the same name with {@code _FILE} leads to. */
    public static Secret from(Map<String, String> environment, String variable) {
        Secret given = new Secret(environment.getOrDefault(variable, ""));
        String file = environment.getOrDefault(variable + "_FILE", "");
        if (given.isSet() || file.isEmpty()) {
            return given;
        }
        try {
            Secret read = new Secret(Files.readString(Path.of(file)).replace("\uFEFF", ""));
            if (!read.isSet()) {
                throw new DeploymentException(variable + "_FILE names " + file + ", which is empty.");
            }
            return read;
        } catch (IOException e) {
            throw new DeploymentException(variable + "_FILE names " + file + ", which cannot be read as UTF-8.", e);
        }
    }

    public static Secret random() {
        byte[] bytes = new byte[RANDOM_BYTES];
        new SecureRandom().nextBytes(bytes);
        return new Secret(HexFormat.of().formatHex(bytes));
    }

    public boolean isSet() {
        return !value.isEmpty();
    }

    public String reveal() {
        return value;
    }

    /** Digests are compared, in constant time, so that not even its length shows. */
    public boolean matches(Secret other) {
        return MessageDigest.isEqual(digest().getBytes(UTF_8), other.digest().getBytes(UTF_8));
    }

    /** In hexadecimal, and so fit for a header whatever the secret holds. */
    public String digest() {
        return Hashing.sha256().hashString(value, UTF_8).toString();
    }
}
