package dev.segue.deployment.config;

import dev.segue.deployment.backend.FilterBackend;
import dev.segue.deployment.backend.Idefics3Backend;
import dev.segue.deployment.backend.LibllamaBackend;
import dev.segue.deployment.backend.LlamaBackend;
import dev.segue.deployment.backend.LlamaServerBackend;
import dev.segue.deployment.backend.MtmdBackend;
import dev.segue.deployment.backend.OpenAiBackend;
import dev.segue.deployment.backend.PiperBackend;
import dev.segue.deployment.backend.PixelsBackend;
import dev.segue.deployment.backend.WhisperBackend;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Every key of deploy.yaml, by where it may stand. A test holds the JSON Schema and the manual to these lists. */
final class Keys {
    static final List<String> TOP =
            words("pipeline pipelines async_chunk stages gateway stage_init_timeout init_timeout request_timeout_s");
    static final List<String> GATEWAY = words(
            "liveness_timeout stalled_client_timeout drain_timeout max_request_bytes"
                    + " image_url_hosts allowed_origins peers history_tokens max_sessions max_embedding_bytes max_reply_bytes keys_file");
    static final List<String> PIPELINE = words("name stages system_prompt voice sampling");
    static final List<String> SAMPLING =
            words("temperature top_p top_k min_p presence_penalty frequency_penalty repetition_penalty max_new_tokens");
    static final List<String> STAGE = words("stage_id backend replicas endpoint resource_budget");
    static final List<String> BUDGET = words("capacities demands");

    private static final String ANY =
            "name threads max_num_seqs max_queue_length max_io_bytes memory_overhead_bytes request_timeout_s";
    private static final String VISION = ANY + " max_pixels max_side max_images max_input_bytes";
    private static final String THINKER =
            ANY + " context_tokens system_prompt max_new_tokens max_text_bytes max_input_bytes max_images";

    /** By the backend's name. */
    static final Map<String, List<String>> BACKENDS = new TreeMap<>(Map.of(
            WhisperBackend.NAME,
            words(ANY + " model artifact_sha256 device max_input_bytes max_input_audio_s"),
            Idefics3Backend.NAME,
            words(VISION + " model artifact_sha256 device max_tiles cache_bytes"),
            MtmdBackend.NAME,
            words(
                    ANY
                            + " max_pixels max_images max_input_bytes max_input_audio_s model mmproj artifact_sha256 device library image_max_tokens cache_bytes"),
            PixelsBackend.NAME,
            words(VISION),
            LlamaBackend.NAME,
            words(THINKER + " model artifact_sha256 max_num_batched_tokens cache_bytes"),
            LibllamaBackend.NAME,
            words(THINKER + " model artifact_sha256 max_num_batched_tokens cache_bytes device library"),
            LlamaServerBackend.NAME,
            words(THINKER + " model_file model_sha256 mmproj_file mmproj_sha256 server_bin server_sha256 log_file"
                    + " device expected_device_name max_num_batched_tokens"),
            OpenAiBackend.NAME,
            words(THINKER + " base_url model api_key_env speaks command artifact_sha256 log_file"
                    + " max_input_audio_s max_output_audio_s"),
            FilterBackend.NAME,
            words("name at timeout max_num_seqs"),
            PiperBackend.NAME,
            words(ANY + " voices artifact_sha256 device max_text_bytes max_output_audio_s")));

    private Keys() {}

    /** What to tell someone who wrote {@code key} where only {@code known} may stand. */
    static String advice(String key, Collection<String> known) {
        Optional<String> home = home(key);
        Optional<String> nearest = Spelling.nearest(key, known);
        if (home.isPresent()) {
            return "It belongs " + home.get() + "."
                    + nearest.map(near -> " Or did you mean '" + near + "'?").orElse("");
        }
        return nearest.map(near -> "Did you mean '" + near + "'?")
                .orElse("The keys here are " + String.join(", ", known) + ".");
    }

    private static Optional<String> home(String key) {
        List<String> backends = BACKENDS.entrySet().stream()
                .filter(backend -> backend.getValue().contains(key))
                .map(Map.Entry::getKey)
                .toList();
        if (TOP.contains(key)) {
            return Optional.of("at the top level");
        } else if (GATEWAY.contains(key)) {
            return Optional.of("under gateway");
        } else if (STAGE.contains(key)) {
            return Optional.of("directly in a stage");
        } else if (BUDGET.contains(key)) {
            return Optional.of("under a stage's resource_budget");
        } else if (words(ANY).contains(key)) {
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
