package dev.segue.deployment.config;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.BackendType;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** The keys of deploy.yaml outside a backend, by where they may stand. A test holds the JSON Schema and the manual to these lists. */
final class Keys {
    static final List<String> TOP =
            words("pipeline pipelines async_chunk stages gateway stage_init_timeout init_timeout request_timeout_s");
    static final List<String> GATEWAY = words(
            "liveness_timeout stalled_client_timeout drain_timeout max_request_bytes"
                    + " image_url_hosts allowed_origins peers history_tokens max_sessions max_embedding_bytes max_reply_bytes keys_file session_webhook");
    static final List<String> PIPELINE = words("name stages system_prompt greeting voice lexicon sampling");
    static final List<String> SAMPLING =
            words("temperature top_p top_k min_p presence_penalty frequency_penalty repetition_penalty max_new_tokens");
    static final List<String> STAGE = words("stage_id backend replicas endpoint resource_budget");
    static final List<String> BUDGET = words("capacities demands");

    private Keys() {}

    /** Where a key belongs, for someone who wrote it elsewhere. */
    static Optional<String> home(String key) {
        Collection<BackendType> types = BackendType.all().values();
        List<String> backends = types.stream()
                .filter(type -> type.keys().contains(key))
                .map(BackendType::name)
                .toList();
        if (TOP.contains(key)) {
            return Optional.of("at the top level");
        } else if (GATEWAY.contains(key)) {
            return Optional.of("under gateway");
        } else if (STAGE.contains(key)) {
            return Optional.of("directly in a stage");
        } else if (BUDGET.contains(key)) {
            return Optional.of("under a stage's resource_budget");
        } else if (types.stream()
                .allMatch(type -> type.role() == StageRole.FILTER || type.keys().contains(key))) {
            return Optional.of("under a stage's backend");
        } else if (backends.isEmpty() && PIPELINE.contains(key)) {
            return Optional.of("in a pipeline, under pipelines");
        } else if (backends.isEmpty() && SAMPLING.contains(key)) {
            return Optional.of("under a pipeline's sampling");
        }
        return backends.isEmpty()
                ? Optional.empty()
                : Optional.of("under a stage's backend, for " + String.join(" or ", backends));
    }

    private static List<String> words(String spaced) {
        return List.of(spaced.split(" "));
    }
}
