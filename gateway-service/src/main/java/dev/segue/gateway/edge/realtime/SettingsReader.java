package dev.segue.gateway.edge.realtime;

import dev.segue.v1.SessionMode;
import dev.segue.v1.SessionSettings;
import dev.segue.v1.SessionToolChoice;
import dev.segue.v1.SessionTools;
import dev.segue.v1.ToolChoice;
import dev.segue.v1.TurnDetection;
import java.util.List;

/** Reads the settings in {@code session.update} and {@code response.create}. What an event leaves out stays unset. */
final class SettingsReader {
    static final int RATE_HZ = 24_000;

    private SettingsReader() {}

    static SessionSettings session(Node session) {
        SessionSettings.Builder settings = response(session).toBuilder();
        Node type = session.get("type");
        if (type.is("transcription")) {
            settings.setMode(SessionMode.SESSION_MODE_TRANSCRIPTION);
        } else if (type.isPresent() && !type.is("realtime")) {
            throw type.wrong("must be realtime or transcription");
        }
        Node input = session.get("audio").get("input");
        checkFormat(input.get("format"));
        checkOlderFormat(session.get("input_audio_format"));
        // The protocol's older spelling first, so that the current one wins.
        for (Node detection : List.of(session.get("turn_detection"), input.get("turn_detection"))) {
            readDetection(detection, settings);
        }
        for (Node transcription : List.of(session.get("input_audio_transcription"), input.get("transcription"))) {
            transcription.get("language").string().ifPresent(settings::setLanguage);
            transcription.get("prompt").string().ifPresent(settings::setTranscriptionPrompt);
        }
        return settings.build();
    }

    /** The settings that a response shares with its session. */
    static SessionSettings response(Node from) {
        if (from.get("prompt").isPresent()) {
            throw from.get("prompt").unsupported("It stores no prompts: send instructions.");
        }
        SessionSettings.Builder settings = SessionSettings.newBuilder();
        from.get("instructions").string().ifPresent(settings::setInstructions);
        from.get("output_modalities")
                .or(from.get("modalities"))
                .list()
                .ifPresent(kinds -> settings.setMode(mode(kinds)));
        from.get("tools").list().ifPresent(tools -> settings.setTools(tools(tools)));
        if (from.get("tool_choice").isPresent()) {
            settings.setToolChoice(toolChoice(from.get("tool_choice")));
        }
        Node cap = from.get("max_output_tokens").or(from.get("max_response_output_tokens"));
        if (cap.isPresent()) {
            settings.getSamplingBuilder().setMaxNewTokens(cap.is("inf") ? 0 : positive(cap));
        }
        from.get("temperature")
                .number()
                .ifPresent(t -> settings.getSamplingBuilder().setTemperature(t.floatValue()));
        Node output = from.get("audio").get("output");
        checkFormat(output.get("format"));
        checkOlderFormat(from.get("output_audio_format"));
        Node voice = output.get("voice").or(from.get("voice"));
        (voice.json().isObject() ? voice.get("id") : voice)
                .string()
                .ifPresent(name -> settings.getVoiceBuilder().setName(name));
        output.get("speed")
                .or(from.get("speed"))
                .number()
                .ifPresent(speed -> settings.getVoiceBuilder().setSpeed(speed.floatValue()));
        return settings.build();
    }

    private static SessionMode mode(List<Node> kinds) {
        for (Node kind : kinds) {
            if (!kind.is("audio") && !kind.is("text")) {
                throw kind.wrong("must be audio or text");
            }
        }
        return kinds.stream().anyMatch(kind -> kind.is("audio"))
                ? SessionMode.SESSION_MODE_SPEECH
                : SessionMode.SESSION_MODE_TEXT;
    }

    private static void checkFormat(Node format) {
        Node type = format.get("type");
        if ((type.isPresent() && !type.is("audio/pcm"))
                || format.get("rate").count().orElse(RATE_HZ) != RATE_HZ
                || format.get("channels").count().orElse(1) != 1) {
            throw format.unsupported("Use audio/pcm at 24000, in one channel.");
        }
    }

    private static void checkOlderFormat(Node format) {
        if (format.isPresent() && !format.is("pcm16")) {
            throw format.unsupported("Use pcm16, which is at 24 kHz.");
        }
    }

    private static void readDetection(Node from, SessionSettings.Builder settings) {
        if (from.isNull()) {
            settings.getTurnDetectionBuilder().setEnabled(false);
        } else if (from.isPresent()) {
            Node type = from.get("type");
            if (type.isPresent() && !type.is("server_vad") && !type.is("semantic_vad")) {
                throw type.wrong("must be server_vad or semantic_vad");
            }
            TurnDetection.Builder detection = settings.getTurnDetectionBuilder().setEnabled(true);
            from.get("threshold").number().ifPresent(detection::setThreshold);
            from.get("prefix_padding_ms").count().ifPresent(detection::setPrefixPaddingMs);
            from.get("silence_duration_ms").count().ifPresent(detection::setSilenceDurationMs);
            from.get("create_response").bool().ifPresent(detection::setCreateReply);
            from.get("interrupt_response").bool().ifPresent(detection::setInterruptReply);
        }
    }

    private static SessionTools tools(List<Node> sent) {
        SessionTools.Builder tools = SessionTools.newBuilder();
        for (Node tool : sent) {
            checkIsFunction(tool);
            Node parameters = tool.get("parameters");
            tools.addToolsBuilder()
                    .setName(tool.get("name").requiredString())
                    .setDescription(tool.get("description").string().orElse(""))
                    .setParametersSchema(
                            parameters.fields().isPresent() ? parameters.json().toString() : "");
        }
        return tools.build();
    }

    private static SessionToolChoice.Builder toolChoice(Node sent) {
        SessionToolChoice.Builder choice = SessionToolChoice.newBuilder();
        if (sent.json().isObject()) {
            checkIsFunction(sent);
            return choice.setChoice(ToolChoice.TOOL_CHOICE_REQUIRED)
                    .setRequiredTool(sent.get("name").requiredString());
        }
        return switch (sent.requiredString()) {
            case "auto" -> choice;
            case "none" -> choice.setChoice(ToolChoice.TOOL_CHOICE_NONE);
            case "required" -> choice.setChoice(ToolChoice.TOOL_CHOICE_REQUIRED);
            default -> throw sent.wrong("must be auto, none, required or a function");
        };
    }

    private static void checkIsFunction(Node tool) {
        if (tool.get("type").isPresent() && !tool.get("type").is("function")) {
            throw tool.get("type").unsupported("Only functions can be tools.");
        }
    }

    private static int positive(Node cap) {
        return cap.count().filter(count -> count > 0).orElseThrow(() -> cap.wrong("must be inf, or at least 1"));
    }
}
