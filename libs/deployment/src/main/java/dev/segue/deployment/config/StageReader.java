package dev.segue.deployment.config;

import dev.segue.deployment.ByteSizes;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.plan.PipelinePlan;
import dev.segue.deployment.yaml.Section;
import dev.segue.deployment.yaml.Spelling;
import dev.segue.deployment.yaml.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Reads the {@code stages} list. */
final class StageReader {
    private static final int MAX_REPLICAS = 64;

    static final int MAX_STAGE_ID = 9999;

    private StageReader() {}

    /** The stages as they are written, by stage id. */
    static SortedMap<Integer, Section> find(Section top) {
        Value list = top.require("stages");
        if (!list.isList()) {
            throw list.mustBe("a list, with '- ' before each stage");
        }
        SortedMap<Integer, Section> sections = new TreeMap<>();
        for (Value item : list.items()) {
            Section stage = item.section().allowing(Keys.STAGE, "in a stage");
            int stageId = stage.number("stage_id", 0, MAX_STAGE_ID, sections.size());
            if (sections.put(stageId, stage) != null) {
                throw stage.error("stage_id " + stageId + " is used twice.");
            }
        }
        if (sections.isEmpty()) {
            throw list.error("stages must hold at least one stage.");
        }
        return sections;
    }

    static List<StageEntry> readAll(Section top, SortedMap<Integer, Section> sections, List<PipelinePlan> pipelines) {
        Optional<Integer> timeoutS = top.find("request_timeout_s").map(Value::wholeSeconds);
        List<StageEntry> stages = new ArrayList<>();
        sections.forEach((stageId, stage) -> {
            List<Section> beside = sections.entrySet().stream()
                    .filter(other -> pipelines.stream()
                            .anyMatch(pipeline -> pipeline.stageIds().containsAll(List.of(stageId, other.getKey()))))
                    .map(other -> other.getValue().require("backend").section())
                    .toList();
            stages.add(read(stage, stageId, beside, timeoutS));
        });
        return List.copyOf(stages);
    }

    private static StageEntry read(Section stage, int stageId, List<Section> backends, Optional<Integer> timeoutS) {
        Section settings = stage.require("backend").section();
        Backend backend = BackendReader.read(settings, backends);
        List<String> endpoints = stage.list("endpoint", StageReader::address);
        if (stage.find("endpoint").isPresent() && endpoints.isEmpty()) {
            throw stage.require("endpoint").error("endpoint must hold at least one address.");
        }
        if (!endpoints.isEmpty() && stage.find("replicas").isPresent()) {
            throw stage.require("replicas")
                    .error("give replicas (the gateway runs them) or endpoint (others do), not both.");
        }
        if (endpoints.isEmpty() && backend.role() == StageRole.FILTER) {
            throw stage.error("a filter is your own service, so its stage needs an endpoint, such as 127.0.0.1:9090.");
        }
        int replicas = endpoints.isEmpty() ? stage.number("replicas", 1, MAX_REPLICAS, 1) : 0;

        Optional<Section> budget = stage.find("resource_budget")
                .map(value -> value.section().allowing(Keys.BUDGET, "under resource_budget"));
        return new StageEntry(
                stage.place(),
                stageId,
                backend,
                limits(settings, backend.defaultLimits(), timeoutS),
                settings.find("threads")
                        .map(value -> OptionalInt.of((int) value.number(1, 1024)))
                        .orElse(OptionalInt.empty()),
                replicas,
                endpoints,
                budget.map(section -> pools(section, "capacities")).orElse(Map.of()),
                budget.map(section -> pools(section, "demands")).orElse(Map.of()),
                settings.bytes("memory_overhead_bytes", 0, 0),
                backend.sizedKeys().stream()
                        .filter(key -> settings.find(key).isEmpty())
                        .collect(Collectors.toUnmodifiableSet()));
    }

    /** A size that is left out gives way to those that are stated, so that one request always fits in flight. */
    private static Limits limits(Section settings, Limits defaults, Optional<Integer> timeoutS) {
        Optional<Long> input = settings.find("max_input_bytes").map(StageReader::messageBytes);
        Optional<Long> text = settings.find("max_text_bytes").map(StageReader::messageBytes);
        long largest = Math.max(input.orElse(0L), text.orElse(0L));
        long inFlight = settings.bytes("max_io_bytes", 1, Math.max(defaults.bytesInFlight(), 2 * largest));
        if (inFlight < largest) {
            throw settings.require("max_io_bytes")
                    .mustBe("at least max_input_bytes and max_text_bytes, which is " + ByteSizes.exact(largest));
        }
        return new Limits(
                settings.number("max_num_seqs", 1, 4096, defaults.slots()),
                settings.number("max_queue_length", 0, 1 << 16, defaults.queueLength()),
                inFlight,
                input.orElse(Math.min(defaults.maxInputBytes(), inFlight)),
                text.orElse(Math.min(defaults.maxTextBytes(), inFlight)),
                settings.find("max_input_audio_s").map(Value::wholeSeconds).orElse(defaults.maxInputAudioS()),
                settings.find("max_output_audio_s").map(Value::wholeSeconds).orElse(defaults.maxOutputAudioS()),
                settings.number("max_new_tokens", 1, 1 << 24, defaults.maxNewTokens()),
                settings.number("max_images", 1, 1024, defaults.maxImages()),
                settings.find("request_timeout_s")
                        .map(Value::wholeSeconds)
                        .or(() -> timeoutS)
                        .orElse(defaults.requestTimeoutS()));
    }

    private static Map<String, Long> pools(Section budget, String key) {
        return budget.map(key, size -> {
            // Any name is a pool, so a slip here would otherwise leave the host's memory without its budget.
            if (!size.key().equals("host_ram") && Spelling.isSlipFor(size.key(), "host_ram")) {
                throw size.error("unknown pool " + Value.quote(size.key()) + ". Did you mean 'host_ram'?");
            }
            return size.bytes(0);
        });
    }

    /** The size of something that is held in one array. */
    static long messageBytes(Value value) {
        long bytes = value.bytes(1);
        if (bytes > ByteSizes.GIB) {
            throw value.mustBe("at most 1GiB");
        }
        return bytes;
    }

    static String address(Value value) {
        String expected = "HOST:PORT or dns:///NAME:PORT";
        String address = value.matching("(dns:///)?([\\w.-]+|\\[[\\p{XDigit}:.]+]):\\d{1,5}", expected);
        int port = Integer.parseInt(address.substring(address.lastIndexOf(':') + 1));
        if (port < 1 || port > 65_535) {
            throw value.mustBe(expected + " with a port from 1 to 65535");
        }
        return address;
    }
}
