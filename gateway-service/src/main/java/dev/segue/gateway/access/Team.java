package dev.segue.gateway.access;

import dev.segue.deployment.config.KeysFile;
import dev.segue.operations.Secret;
import java.util.Set;

/**
 * Whoever holds a key. Teams share stages, and nothing else: no request id, no cache hit and no status.
 *
 * @param key as the caller showed it
 */
public record Team(KeysFile.Grant grant, Secret key) {
    /** The holder of {@code SEGUE_API_KEY}, or anybody at a gateway without keys. It has no name and no limits. */
    public static Team operator(Secret key) {
        return new Team(new KeysFile.Grant("", Set.of(), Integer.MAX_VALUE, Integer.MAX_VALUE), key);
    }

    /** Safe in a header, a log or a label. */
    public String name() {
        return grant.name();
    }

    public boolean isOperator() {
        return name().isEmpty();
    }

    public boolean mayUse(String pipeline) {
        return grant.pipelines().isEmpty() || grant.pipelines().contains(pipeline);
    }
}
