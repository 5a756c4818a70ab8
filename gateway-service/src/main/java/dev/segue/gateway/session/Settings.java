package dev.segue.gateway.session;

import com.google.protobuf.Descriptors.Descriptor;
import dev.segue.deployment.StageRole;
import dev.segue.gateway.sound.Reel;
import dev.segue.gateway.sound.Wire;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.proto.SegueException;
import dev.segue.v1.Conversation;
import dev.segue.v1.Eagerness;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.Recording;
import dev.segue.v1.ReplyFormat;
import dev.segue.v1.Sampling;
import dev.segue.v1.SessionMode;
import dev.segue.v1.SessionSettings;
import dev.segue.v1.TurnDetection;
import dev.segue.v1.TurnEnd;
import dev.segue.v1.Voice;
import dev.segue.v1.WireFormat;
import java.util.List;
import java.util.Set;

/** A session's settings, with every default filled in, and the requests that follow from them. */
record Settings(SessionSettings all) {
    /** Work done ahead is held through the silence, and must not be taken for a client that has stalled. */
    private static final int MAX_DETECTION_MS = 10_000;

    private static final int MIN_IDLE_MS = 1000;
    private static final int MAX_IDLE_MS = 60_000;

    private static final Set<Descriptor> MERGED =
            Set.of(Voice.getDescriptor(), Sampling.getDescriptor(), TurnDetection.getDescriptor());

    static Settings defaults(Pipeline pipeline) {
        SessionMode mode = pipeline.stage(StageRole.THINKER).isEmpty()
                ? SessionMode.SESSION_MODE_TRANSCRIPTION
                : pipeline.stage(StageRole.TALKER).isPresent() || pipeline.thinkerSpeaks()
                        ? SessionMode.SESSION_MODE_SPEECH
                        : SessionMode.SESSION_MODE_TEXT;

        return new Settings(SessionSettings.newBuilder()
                .setModel(pipeline.name())
                .setMode(mode)
                .setInputFormat(WireFormat.WIRE_FORMAT_PCM_24K)
                .setOutputFormat(WireFormat.WIRE_FORMAT_PCM_24K)
                .setGreeting(pipeline.defaults().greeting())
                .setTurnDetection(TurnDetection.newBuilder()
                        .setEnabled(true)
                        .setTurnEnd(TurnEnd.TURN_END_SEMANTIC)
                        .setEagerness(Eagerness.EAGERNESS_MEDIUM)
                        .setThreshold(0.5)
                        .setPrefixPaddingMs(300)
                        .setSilenceDurationMs(500)
                        .setCreateReply(true)
                        .setInterruptReply(true))
                .build());
    }

    /** These settings with the fields that {@code update} sets. Refuses any that no request could be run with. */
    Settings with(SessionSettings update, SessionRequests requests) {
        if (update.getMode() == SessionMode.UNRECOGNIZED) {
            throw SegueException.invalid("mode", "The mode " + update.getModeValue() + " is unknown.");
        }
        if (!update.getModel().equals(all.getModel())
                && requests.pipeline().plan().pipelines().stream()
                        .anyMatch(other -> other.name().equals(update.getModel()))) {
            throw SegueException.unsupported(
                    "model", "A session keeps the pipeline that it was opened with. Open another for that one.");
        }
        SessionSettings.Builder merged = all.toBuilder();
        merge(update.toBuilder().clearModel().build(), merged);
        if (merged.hasSampling() && merged.getSampling().getMaxNewTokens() == 0) {
            merged.getSamplingBuilder().clearMaxNewTokens();
        }
        if (update.getTurnDetection().hasSilenceDurationMs()
                && update.getTurnDetection().getTurnEnd() == TurnEnd.TURN_END_UNSPECIFIED) {
            merged.getTurnDetectionBuilder().setTurnEnd(TurnEnd.TURN_END_TIMER);
        }
        Settings changed = new Settings(merged.build());
        changed.checkListening();
        if (update.hasGreeting() && changed.greets() && changed.speaks()) {
            requests.check(changed.say(update.getGreeting()));
        }
        requests.check(
                changed.replies()
                        ? changed.reply(HistoryWriter.of(changed.all.getInstructions(), List.of(), null))
                        : changed.transcription(new Reel().recording(0, 1)));
        return changed;
    }

    boolean replies() {
        return all.getMode() != SessionMode.SESSION_MODE_TRANSCRIPTION;
    }

    boolean speaks() {
        return all.getMode() == SessionMode.SESSION_MODE_SPEECH;
    }

    TurnDetection detection() {
        return all.getTurnDetection();
    }

    boolean repliesUnasked() {
        return replies() && detection().getCreateReply();
    }

    boolean greets() {
        return replies() && !all.getGreeting().isBlank();
    }

    Wire input() {
        return Wire.of(all.getInputFormat());
    }

    Wire output() {
        return Wire.of(all.getOutputFormat());
    }

    GenerateRequest say(String text) {
        GenerateRequest.Builder request =
                GenerateRequest.newBuilder().setSay(text).setSampling(all.getSampling());
        return (speaks() ? request.setVoice(all.getVoice()) : request).build();
    }

    /** Equal conversations and settings give equal requests, which is how work done ahead is recognised. */
    GenerateRequest reply(Conversation conversation) {
        GenerateRequest.Builder request = warmUp(conversation).toBuilder().setSampling(all.getSampling());
        return (speaks() ? request.setVoice(all.getVoice()) : request).build();
    }

    /** Has just what shapes the prompt. */
    GenerateRequest warmUp(Conversation conversation) {
        return GenerateRequest.newBuilder()
                .setConversation(conversation)
                .setFormat(ReplyFormat.newBuilder()
                        .addAllTools(all.getTools().getToolsList())
                        .setToolChoiceValue(all.getToolChoice().getChoiceValue())
                        .setRequiredTool(all.getToolChoice().getRequiredTool()))
                .build();
    }

    /** A recording's own language and prompt come first. */
    GenerateRequest transcription(Recording recording) {
        return GenerateRequest.newBuilder()
                .setTranscribe(Recording.newBuilder()
                        .setLanguage(all.getLanguage())
                        .setPrompt(all.getTranscriptionPrompt())
                        .mergeFrom(recording))
                .build();
    }

    private void checkListening() {
        TurnDetection detection = detection();
        var _ = List.of(input(), output());
        if (detection.getTurnEnd() == TurnEnd.UNRECOGNIZED || detection.getEagerness() == Eagerness.UNRECOGNIZED) {
            throw SegueException.invalid("turn_detection", "The turn_end or the eagerness is unknown.");
        }
        if (!(detection.getThreshold() >= 0 && detection.getThreshold() <= 1)) {
            throw SegueException.invalid("turn_detection", "threshold must lie between 0 and 1.");
        }
        within("prefix_padding_ms", detection.getPrefixPaddingMs(), 0, MAX_DETECTION_MS);
        within("silence_duration_ms", detection.getSilenceDurationMs(), 0, MAX_DETECTION_MS);
        if (detection.getIdleTimeoutMs() != 0) {
            within("idle_timeout_ms", detection.getIdleTimeoutMs(), MIN_IDLE_MS, MAX_IDLE_MS);
        }
    }

    private static void merge(com.google.protobuf.Message update, com.google.protobuf.Message.Builder into) {
        update.getAllFields().forEach((field, value) -> {
            if (value instanceof com.google.protobuf.Message inner && MERGED.contains(inner.getDescriptorForType())) {
                merge(inner, into.getFieldBuilder(field));
            } else {
                into.setField(field, value);
            }
        });
    }

    private static void within(String name, int ms, int least, int most) {
        if (ms < least || ms > most) {
            throw SegueException.invalid(name, "%s must be from %d to %d.".formatted(name, least, most));
        }
    }
}
