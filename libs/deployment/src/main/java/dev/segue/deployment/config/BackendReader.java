package dev.segue.deployment.config;

import static dev.segue.deployment.ByteSizes.MIB;

import dev.segue.deployment.FilterPlan;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.DeviceName;
import dev.segue.deployment.backend.FilterBackend;
import dev.segue.deployment.backend.Idefics3Backend;
import dev.segue.deployment.backend.LibllamaBackend;
import dev.segue.deployment.backend.LlamaBackend;
import dev.segue.deployment.backend.LlamaServerBackend;
import dev.segue.deployment.backend.ModelSpec;
import dev.segue.deployment.backend.MtmdBackend;
import dev.segue.deployment.backend.OpenAiBackend;
import dev.segue.deployment.backend.PiperBackend;
import dev.segue.deployment.backend.PixelsBackend;
import dev.segue.deployment.backend.WhisperBackend;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Reads a stage's {@code backend} into its settings record. The built-in backends' defaults are here. */
final class BackendReader {
    static final int MAX_TOKENS = 1 << 24;

    private static final String DEFAULT_WHISPER = "openai/whisper-base";
    static final String DEFAULT_VLM = "HuggingFaceTB/SmolVLM-500M-Instruct";
    private static final String DEFAULT_VOICE = "en_US-ljspeech-medium";

    /** Four by four, the most that SmolVLM's own processor cuts. */
    private static final int DEFAULT_MAX_TILES = 16;

    /** Above a 108-megapixel phone photo. */
    private static final long DEFAULT_MAX_PIXELS = 128_000_000;

    /** The most tokens in one step; the thinker takes fewer while a listener is waiting. */
    static final int DEFAULT_BATCHED_TOKENS = 128;

    static final int DEFAULT_CONTEXT_TOKENS = 8192;

    private BackendReader() {}

    static String name(Section settings) {
        if (settings.find("name").isEmpty()) {
            settings.allowing(
                    Keys.BACKENDS.values().stream()
                            .flatMap(List::stream)
                            .distinct()
                            .toList(),
                    "under backend");
        }
        Value value = settings.require("name");
        String name = value.word();
        if (!Keys.BACKENDS.containsKey(name)) {
            throw value.error("unknown backend " + Value.quote(name) + ". "
                    + Spelling.nearest(name, Keys.BACKENDS.keySet())
                            .map(near -> "Did you mean '" + near + "'?")
                            .orElse("The backends are " + String.join(", ", Keys.BACKENDS.keySet()) + "."));
        }
        return name;
    }

    /** {@code all} has the settings of every stage that shares a pipeline with this one. */
    static Backend read(Section settings, List<Section> all) {
        // An external thinker has its own image encoder, so beside one the vision stage only prepares pixels.
        boolean externalThinker = all.stream()
                .map(BackendReader::name)
                .anyMatch(Set.of(LlamaServerBackend.NAME, OpenAiBackend.NAME)::contains);
        String name = name(settings);
        settings.allowing(Objects.requireNonNull(Keys.BACKENDS.get(name)), "for backend " + name);
        return switch (name) {
            case WhisperBackend.NAME -> new WhisperBackend(model(settings, DEFAULT_WHISPER), device(settings));
            case Idefics3Backend.NAME -> externalThinker ? pixels(settings) : idefics3(settings);
            case PixelsBackend.NAME -> pixels(settings);
            case MtmdBackend.NAME -> LibllamaReader.vision(settings);
            case LlamaBackend.NAME -> llama(settings);
            case LibllamaBackend.NAME ->
                LibllamaReader.thinker(
                        settings,
                        all.stream()
                                .filter(other -> name(other).equals(MtmdBackend.NAME))
                                .map(other -> (MtmdBackend) read(other, all))
                                .max(Comparator.comparingInt(MtmdBackend::imageMaxTokens)));
            case LlamaServerBackend.NAME -> EngineReader.llamaServer(settings);
            case OpenAiBackend.NAME -> EngineReader.openAi(settings);
            case PiperBackend.NAME -> piper(settings);
            case FilterBackend.NAME -> filter(settings);
            default -> throw new IllegalStateException("No reader for " + name);
        };
    }

    private static FilterBackend filter(Section settings) {
        String at = settings.require("at").matching("(before|after)_thinker", "before_thinker or after_thinker");
        return new FilterBackend(new FilterPlan(
                FilterPlan.Point.valueOf(at.toUpperCase(Locale.ROOT)),
                settings.find("timeout").map(Value::duration).orElse(Duration.ofSeconds(5))));
    }

    private static Idefics3Backend idefics3(Section settings) {
        settings.find("max_side").ifPresent(value -> {
            throw value.error("max_side applies only beside an external thinker. Use max_tiles to bound the detail.");
        });
        return new Idefics3Backend(
                model(settings, DEFAULT_VLM),
                device(settings),
                settings.number("max_tiles", 0, 36, DEFAULT_MAX_TILES),
                maxPixels(settings),
                settings.bytes("cache_bytes", 0, 32 * MIB));
    }

    private static PixelsBackend pixels(Section settings) {
        return new PixelsBackend(settings.number("max_side", 16, 16_384, 2048), maxPixels(settings));
    }

    private static LlamaBackend llama(Section settings) {
        int contextTokens = settings.number("context_tokens", 16, MAX_TOKENS, DEFAULT_CONTEXT_TOKENS);
        return new LlamaBackend(
                model(settings, DEFAULT_VLM),
                contextTokens,
                settings.number("max_num_batched_tokens", 1, 1 << 16, Math.min(DEFAULT_BATCHED_TOKENS, contextTokens)),
                settings.bytes("cache_bytes", 0, 0),
                settings.text("system_prompt", ""));
    }

    private static PiperBackend piper(Section settings) {
        List<String> voices = settings.list("voices", voice -> source(voice, "[\\w-]+", ".onnx"));
        if (voices.isEmpty() && settings.find("voices").isPresent()) {
            throw settings.require("voices").error("voices must hold at least one voice.");
        }
        return new PiperBackend(
                voices.isEmpty() ? List.of(DEFAULT_VOICE) : voices, Map.copyOf(pins(settings)), device(settings));
    }

    private static ModelSpec model(Section settings, String fallback) {
        return settings.find("model")
                .map(model -> model(model, settings))
                .orElseGet(() -> new ModelSpec(fallback, pins(settings)));
    }

    static ModelSpec model(Value model, Section settings) {
        return new ModelSpec(source(model, "\\w[\\w.-]*/\\w[\\w.-]*(:[\\w.-]+)?", ".gguf"), pins(settings));
    }

    private static Map<String, String> pins(Section settings) {
        return settings.map("artifact_sha256", Value::sha256);
    }

    /** A name on the hub if it looks like one and nothing beside the file is called that; otherwise a path. */
    private static String source(Value value, String hubName, String fileSuffix) {
        String word = value.word();
        if (word.matches("(?i)[a-z]+://.*")) {
            throw value.mustBe("a name on the hub or a local path");
        }
        boolean onHub = word.matches("(?U)" + hubName + "(@[\\w./-]+)?")
                && !word.toLowerCase(Locale.ROOT).endsWith(fileSuffix)
                && !value.existsBesideFile();
        return onHub ? word : value.path().toString();
    }

    static long maxPixels(Section settings) {
        return settings.find("max_pixels")
                .map(value -> value.number(1, Integer.MAX_VALUE))
                .orElse(DEFAULT_MAX_PIXELS);
    }

    static String device(Section settings) {
        return settings.find("device")
                .map(value -> value.matching(DeviceName.PATTERN, "cpu, cuda or cuda:N")
                        .toLowerCase(Locale.ROOT))
                .orElse(DeviceName.CPU);
    }
}
