package dev.segue.gateway.edge.realtime;

import dev.segue.gateway.edge.http.Json;
import dev.segue.v1.Sampling;
import dev.segue.v1.SessionMode;
import dev.segue.v1.SessionSettings;
import dev.segue.v1.SessionToolChoice;
import dev.segue.v1.Tool;
import dev.segue.v1.TurnDetection;
import dev.segue.v1.TurnEnd;
import dev.segue.v1.Voice;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Writes a session's settings as the protocol's {@code session} object. */
final class SessionJson {
    /** The first of OpenAI's names, which is the first voice installed. */
    private static final String DEFAULT_VOICE = "alloy";

    private SessionJson() {}

    static ObjectNode of(String id, SessionSettings settings) {
        String model = settings.getModel();
        boolean replies = settings.getMode() != SessionMode.SESSION_MODE_TRANSCRIPTION;
        ObjectNode session = Json.object()
                .put("id", id)
                .put("type", replies ? "realtime" : "transcription")
                .put("object", replies ? "realtime.session" : "realtime.transcription_session");
        ObjectNode audio = session.putObject("audio");
        writeInput(model, settings, audio.putObject("input"));
        if (replies) {
            session.put("model", model).put("instructions", settings.getInstructions());
            session.putArray("output_modalities")
                    .add(settings.getMode() == SessionMode.SESSION_MODE_SPEECH ? "audio" : "text");
            writeOutput(settings, audio.putObject("output"));
            if (!settings.getGreeting().isEmpty()) {
                session.put("segue_greeting", settings.getGreeting());
            }
            writeTools(settings, session);
            Sampling sampling = settings.getSampling();
            if (sampling.hasMaxNewTokens()) {
                session.put("max_output_tokens", sampling.getMaxNewTokens());
            } else {
                session.put("max_output_tokens", "inf");
            }
            if (sampling.hasTemperature()) {
                session.put("temperature", sampling.getTemperature());
            }
        }
        return session;
    }

    private static void writeInput(String model, SessionSettings settings, ObjectNode input) {
        input.set("format", FormatJson.write(settings.getInputFormat()));
        input.putObject("transcription")
                .put("model", model)
                .put("language", settings.getLanguage().isEmpty() ? null : settings.getLanguage())
                .put("prompt", settings.getTranscriptionPrompt().isEmpty() ? null : settings.getTranscriptionPrompt());
        input.putNull("noise_reduction").putNull("turn_detection");
        TurnDetection detection = settings.getTurnDetection();
        if (detection.getEnabled()) {
            writeDetection(detection, input.putObject("turn_detection"));
        }
    }

    private static void writeDetection(TurnDetection detection, ObjectNode json) {
        if (detection.getTurnEnd() == TurnEnd.TURN_END_TIMER) {
            json.put("type", "server_vad")
                    .put("threshold", detection.getThreshold())
                    .put("prefix_padding_ms", detection.getPrefixPaddingMs())
                    .put("silence_duration_ms", detection.getSilenceDurationMs());
        } else {
            json.put("type", "semantic_vad")
                    .put("eagerness", ItemJson.lowerCase(detection.getEagerness(), "EAGERNESS_"));
        }
        json.put(
                        "idle_timeout_ms",
                        detection.getIdleTimeoutMs() == 0 ? null : Integer.valueOf(detection.getIdleTimeoutMs()))
                .put("create_response", detection.getCreateReply())
                .put("interrupt_response", detection.getInterruptReply());
    }

    private static void writeOutput(SessionSettings settings, ObjectNode output) {
        Voice voice = settings.getVoice();
        output.set("format", FormatJson.write(settings.getOutputFormat()));
        output.put("voice", voice.getName().isEmpty() ? DEFAULT_VOICE : voice.getName())
                .put("speed", voice.hasSpeed() ? voice.getSpeed() : 1);
    }

    private static void writeTools(SessionSettings settings, ObjectNode session) {
        ArrayNode tools = session.putArray("tools");
        for (Tool tool : settings.getTools().getToolsList()) {
            ObjectNode json = tools.addObject()
                    .put("type", "function")
                    .put("name", tool.getName())
                    .put("description", tool.getDescription());
            if (!tool.getParametersSchema().isEmpty()) {
                json.set("parameters", JsonMapper.shared().readTree(tool.getParametersSchema()));
            }
        }
        SessionToolChoice choice = settings.getToolChoice();
        if (choice.getRequiredTool().isEmpty()) {
            session.put(
                    "tool_choice",
                    switch (choice.getChoice()) {
                        case TOOL_CHOICE_NONE -> "none";
                        case TOOL_CHOICE_REQUIRED -> "required";
                        case TOOL_CHOICE_UNSPECIFIED, UNRECOGNIZED -> "auto";
                    });
        } else {
            session.putObject("tool_choice").put("type", "function").put("name", choice.getRequiredTool());
        }
    }
}
