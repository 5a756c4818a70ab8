package dev.segue.deployment.backend;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.yaml.Section;
import java.util.Collections;
import java.util.List;
import java.util.ServiceLoader;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Makes a backend known to deploy.yaml. Each is registered by a line in its module's {@code META-INF/services}. */
public abstract class BackendType {
    /** The backends that share a pipeline with the one being read. */
    public interface Neighbours {
        List<Backend> in(StageRole role);
    }

    private static final String HOSTED =
            "name threads max_num_seqs max_queue_length max_io_bytes memory_overhead_bytes request_timeout_s ";

    private final String name;
    private final StageRole role;
    private final List<String> keys;

    /** {@code ownKeys}, with spaces between them, are those beyond what every backend in the role takes. */
    protected BackendType(String name, StageRole role, String ownKeys) {
        this.name = name;
        this.role = role;
        this.keys = List.of((keysOf(role) + " " + ownKeys).split(" "));
    }

    /** By name. */
    public static SortedMap<String, BackendType> all() {
        return Registered.ALL;
    }

    /** Fills in the defaults. It touches neither models nor the network. */
    public abstract Backend read(Section settings, Neighbours neighbours);

    public final String name() {
        return name;
    }

    public final StageRole role() {
        return role;
    }

    public final List<String> keys() {
        return keys;
    }

    private static String keysOf(StageRole role) {
        return switch (role) {
            case TRANSCRIBER -> HOSTED + "max_input_bytes max_input_audio_s";
            case VISION -> HOSTED + "max_pixels max_images max_input_bytes";
            case THINKER ->
                HOSTED + "context_tokens system_prompt max_new_tokens max_text_bytes max_input_bytes max_images";
            case TALKER -> HOSTED + "max_text_bytes max_output_audio_s";
            case FILTER -> "name max_num_seqs";
        };
    }

    private static final class Registered {
        static final SortedMap<String, BackendType> ALL = Collections.unmodifiableSortedMap(
                new TreeMap<>(ServiceLoader.load(BackendType.class, BackendType.class.getClassLoader()).stream()
                        .map(ServiceLoader.Provider::get)
                        .collect(Collectors.toMap(BackendType::name, type -> type))));
    }
}
