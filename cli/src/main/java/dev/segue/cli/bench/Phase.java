package dev.segue.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.segue.deployment.process.StartupCache;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One start of a mesh, as it was measured.
 *
 * @param jvms how many the mesh had: the gateway and its own replicas
 */
record Phase(String name, double readyS, int jvms, Evidence evidence, List<Reply> replies) {
    /** How many lines of the log say each thing. */
    record Evidence(long cachesLoaded, long cachesNotLoaded, long modelsPrepared) {
        static Evidence in(Path log) throws IOException {
            return new Evidence(
                    count(log, StartupCache.LOADED),
                    count(log, StartupCache.NOT_LOADED),
                    count(log, "Preparing model"));
        }

        static long count(Path log, String words) throws IOException {
            try (Stream<String> lines = Files.lines(log)) {
                return lines.filter(line -> line.contains(words)).count();
            }
        }
    }

    record Reply(double totalS, String finishReason, String fingerprint) {
        /** The fingerprint covers all that was said, and none of the ids that are new each time. */
        static Reply of(JsonNode completion, double totalS) {
            JsonNode message = completion.at("/choices/0/message").deepCopy();
            Stream.concat(message.path("tool_calls").valueStream(), Stream.of(message.path("audio")))
                    .forEach(part -> {
                        if (part instanceof ObjectNode named) {
                            named.remove(List.of("id", "expires_at"));
                        }
                    });
            return new Reply(
                    totalS, completion.at("/choices/0/finish_reason").stringValue(""), sha256(message.toString()));
        }

        private static String sha256(String text) {
            try {
                return HexFormat.of()
                        .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
            } catch (NoSuchAlgorithmException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    /** Whatever keeps these phases from showing that caches change the start's time and nothing else. */
    static List<String> faults(List<Phase> phases) {
        List<String> faults = new ArrayList<>();
        for (Phase phase : phases) {
            for (int i = 0; i < phase.replies().size(); i++) {
                Reply reply = phase.replies().get(i);
                if (!List.of("stop", "tool_calls").contains(reply.finishReason())) {
                    faults.add("Reply %d was truncated in the %s phase.".formatted(i + 1, phase.name()));
                }
                if (!reply.fingerprint()
                        .equals(phases.getFirst().replies().get(i).fingerprint())) {
                    faults.add("Reply %d differs in the %s phase.".formatted(i + 1, phase.name()));
                }
            }
        }
        Phase last = phases.getLast();
        if (last.evidence().cachesLoaded() < last.jvms() || last.evidence().cachesNotLoaded() > 0) {
            faults.add("In the last phase, %d of %d JVMs said that they loaded an AOT cache."
                    .formatted(last.evidence().cachesLoaded(), last.jvms()));
        }
        if (last.evidence().modelsPrepared() > 0) {
            faults.add("A model was prepared again in the last phase.");
        }
        return faults;
    }
}
