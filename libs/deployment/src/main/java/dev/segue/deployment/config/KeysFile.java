package dev.segue.deployment.config;

import dev.segue.deployment.yaml.Section;
import dev.segue.deployment.yaml.Source;
import dev.segue.deployment.yaml.Value;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The file that {@code gateway.keys_file} names, in format 1. It holds hashes, so reading it gives nobody a key.
 *
 * @param byDigest by a key's SHA-256, in lower-case hexadecimal
 */
public record KeysFile(Map<String, Grant> byDigest) {
    /**
     * What the holders of a name's keys may do.
     *
     * @param pipelines empty for all of them
     */
    public record Grant(String name, Set<String> pipelines, int maxRequests, int maxSessions) {}

    public static final String NAME_PATTERN = "\\w[\\w.-]{0,63}";
    public static final String NAME_RULE = "up to 64 letters, digits and any of . _ -";

    private static final List<String> KEYS = List.of("name", "sha256", "pipelines", "max_requests", "max_sessions");

    public static String text(Path file) {
        return Source.text(file);
    }

    /** A refusal gives the line and the cause, and never anything that might be a key. */
    public static KeysFile parse(String text, Path file) {
        Section top = new Source(file.toString(), file, _ -> Optional.empty())
                .parse(text, "a list of keys")
                .allowing(List.of("version", "keys"), "at the top level");
        top.find("version").ifPresent(version -> version.matching("1", "1, the only format that this release reads"));
        Map<String, Grant> byDigest = new HashMap<>();
        Set<String> names = new HashSet<>();
        for (Value item : top.list("keys", value -> value)) {
            Section entry = item.asSecret().section().allowing(KEYS, "in a key");
            Grant grant = grant(entry);
            if (!names.add(grant.name())) {
                throw entry.error("two keys are named " + grant.name() + ". Give one name a list under sha256.");
            }
            for (Value hash : entry.require("sha256").items()) {
                if (byDigest.put(hash.asSecret().sha256(), grant) != null) {
                    throw hash.error("this sha256 is given twice.");
                }
            }
        }
        return new KeysFile(Map.copyOf(byDigest));
    }

    private static Grant grant(Section entry) {
        List<String> pipelines = entry.list("pipelines", Value::word);
        if (pipelines.isEmpty() && entry.has("pipelines")) {
            throw entry.error("pipelines must name at least one. Leave it out to allow them all.");
        }
        return new Grant(
                entry.require("name").matching(NAME_PATTERN, NAME_RULE),
                Set.copyOf(pipelines),
                entry.number("max_requests", 0, Integer.MAX_VALUE, Integer.MAX_VALUE),
                entry.number("max_sessions", 0, Integer.MAX_VALUE, Integer.MAX_VALUE));
    }
}
