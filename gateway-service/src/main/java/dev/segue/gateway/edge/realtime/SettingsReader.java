package dev.segue.gateway.edge.realtime;

import dev.segue.gateway.edge.http.Field;
import dev.segue.v1.Eagerness;
import dev.segue.v1.SessionMode;
import dev.segue.v1.SessionSettings;
import dev.segue.v1.SessionToolChoice;
import dev.segue.v1.SessionTools;
import dev.segue.v1.ToolChoice;
import dev.segue.v1.TurnDetection;
import dev.segue.v1.TurnEnd;
import java.util.List;

/** Reads the settings in {@code session.update} and {@code response.create}. What an event leaves out stays unset. */
final class SettingsReader {

    private SettingsReader() {}

    static SessionSettings session(Field session) {
        SessionSettings.Builder settings = response(session).toBuilder();
        session.get("model").optional(Field::text).ifPresent(settings::setModel);
        Field type = session.get("type");
        if (type.is("transcription")) {
            settings.setMode(SessionMode.SESSION_MODE_TRANSCRIPTION);
        } else if (type.isPresent() && !type.is("realtime")) {
            throw type.mustBe("realtime or transcription");
        }
        Field input = session.get("audio").get("input");
        input.get("format")
                .or(session.get("input_audio_format"))
                .optional(FormatJson::read)
                .ifPresent(settings::setInputFormat);
        session.get("segue_greeting").optional(Field::text).ifPresent(settings::setGreeting);
        // The protocol's older spelling first, so that the current one wins.
        for (Field detection : List.of(session.get("turn_detection"), input.get("turn_detection"))) {
            readDetection(detection, settings);
        }
        for (Field transcription : List.of(session.get("input_audio_transcription"), input.get("transcription"))) {
            // Between several, it is left to be detected.
            transcription
                    .get("languages")
                    .optional(Field::items)
                    .ifPresent(codes -> settings.setLanguage(
                            codes.size() == 1 ? codes.getFirst().text() : ""));
            transcription.get("language").optional(Field::text).ifPresent(settings::setLanguage);
            transcription.get("prompt").optional(Field::text).ifPresent(settings::setTranscriptionPrompt);
        }
        return settings.build();
    }

    /** The settings that a response shares with its session. */
    static SessionSettings response(Field from) {
        if (from.get("prompt").isPresent()) {
            throw from.get("prompt").unsupported("It stores no prompts: send instructions.");
        }
        SessionSettings.Builder settings = SessionSettings.newBuilder();
        from.get("instructions").optional(Field::text).ifPresent(settings::setInstructions);
        from.get("output_modalities")
                .or(from.get("modalities"))
                .optional(Field::items)
                .ifPresent(kinds -> settings.setMode(mode(kinds)));
        from.get("tools").optional(Field::items).ifPresent(tools -> settings.setTools(tools(tools)));
        if (from.get("tool_choice").isPresent()) {
            settings.setToolChoice(toolChoice(from.get("tool_choice")));
        }
        Field cap = from.get("max_output_tokens").or(from.get("max_response_output_tokens"));
        if (cap.isPresent()) {
            settings.getSamplingBuilder().setMaxNewTokens(cap.is("inf") ? 0 : positive(cap));
        }
        from.get("seed")
                .optional(Field::wholeNumber)
                .ifPresent(seed -> settings.getSamplingBuilder().setSeed(seed));
        from.get("temperature")
                .optional(Field::number)
                .ifPresent(t -> settings.getSamplingBuilder().setTemperature(t));
        Field output = from.get("audio").get("output");
        output.get("format")
                .or(from.get("output_audio_format"))
                .optional(FormatJson::read)
                .ifPresent(settings::setOutputFormat);
        Field voice = output.get("voice").or(from.get("voice"));
        (voice.json().isObject() ? voice.get("id") : voice)
                .optional(Field::text)
                .ifPresent(name -> settings.getVoiceBuilder().setName(name));
        output.get("speed")
                .or(from.get("speed"))
                .optional(Field::number)
                .ifPresent(speed -> settings.getVoiceBuilder().setSpeed(speed));
        return settings.build();
    }

    private static SessionMode mode(List<Field> kinds) {
        for (Field kind : kinds) {
            if (!kind.is("audio") && !kind.is("text")) {
                throw kind.wrong("must be audio or text");
            }
        }
        return kinds.stream().anyMatch(kind -> kind.is("audio"))
                ? SessionMode.SESSION_MODE_SPEECH
                : SessionMode.SESSION_MODE_TEXT;
    }

    private static void readDetection(Field from, SessionSettings.Builder settings) {
        if (from.isNull()) {
            settings.getTurnDetectionBuilder().setEnabled(false);
        } else if (from.isPresent()) {
            TurnDetection.Builder detection = settings.getTurnDetectionBuilder().setEnabled(true);
            from.get("type").optional(SettingsReader::turnEnd).ifPresent(detection::setTurnEnd);
            from.get("eagerness").optional(SettingsReader::eagerness).ifPresent(detection::setEagerness);
            Field idle = from.get("idle_timeout_ms");
            if (idle.isPresent() || idle.isNull()) {
                detection.setIdleTimeoutMs(idle.optional(Field::roundedCount).orElse(0));
            }
            from.get("threshold").optional(Field::preciseNumber).ifPresent(detection::setThreshold);
            from.get("prefix_padding_ms").optional(Field::roundedCount).ifPresent(detection::setPrefixPaddingMs);
            from.get("silence_duration_ms").optional(Field::roundedCount).ifPresent(detection::setSilenceDurationMs);
            from.get("create_response").optional(Field::flag).ifPresent(detection::setCreateReply);
            from.get("interrupt_response").optional(Field::flag).ifPresent(detection::setInterruptReply);
        }
    }

    private static TurnEnd turnEnd(Field type) {
        return switch (type.text()) {
            case "semantic_vad" -> TurnEnd.TURN_END_SEMANTIC;
            case "server_vad" -> TurnEnd.TURN_END_TIMER;
            default -> throw type.mustBe("server_vad or semantic_vad");
        };
    }

    private static Eagerness eagerness(Field eagerness) {
        return switch (eagerness.text()) {
            case "low" -> Eagerness.EAGERNESS_LOW;
            case "auto", "medium" -> Eagerness.EAGERNESS_MEDIUM;
            case "high" -> Eagerness.EAGERNESS_HIGH;
            default -> throw eagerness.mustBe("auto, low, medium or high");
        };
    }

    private static SessionTools tools(List<Field> sent) {
        SessionTools.Builder tools = SessionTools.newBuilder();
        for (Field tool : sent) {
            checkIsFunction(tool);
            Field parameters = tool.get("parameters");
            tools.addToolsBuilder()
                    .setName(tool.get("name").required().text())
                    .setDescription(tool.get("description").textOr(""))
                    .setParametersSchema(parameters.optional(Field::objectText).orElse(""));
        }
        return tools.build();
    }

    private static SessionToolChoice.Builder toolChoice(Field sent) {
        SessionToolChoice.Builder choice = SessionToolChoice.newBuilder();
        if (sent.json().isObject()) {
            checkIsFunction(sent);
            return choice.setChoice(ToolChoice.TOOL_CHOICE_REQUIRED)
                    .setRequiredTool(sent.get("name").required().text());
        }
        return switch (sent.required().text()) {
            case "auto" -> choice;
            case "none" -> choice.setChoice(ToolChoice.TOOL_CHOICE_NONE);
            case "required" -> choice.setChoice(ToolChoice.TOOL_CHOICE_REQUIRED);
            default -> throw sent.mustBe("auto, none, required or a function");
        };
    }

    private static void checkIsFunction(Field tool) {
        if (tool.get("type").isPresent() && !tool.get("type").is("function")) {
            throw tool.get("type").unsupported("Only functions can be tools.");
        }
    }

    private static int positive(Field cap) {
        return cap.optional(Field::roundedCount)
                .filter(count -> count > 0)
                .orElseThrow(() -> cap.mustBe("inf, or at least 1"));
    }
}
