package dev.segue.gateway.session;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import dev.segue.deployment.StageRole;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.media.TurnDetector;
import dev.segue.proto.SegueException;
import dev.segue.v1.Conversation;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.Recording;
import dev.segue.v1.ReplyFormat;
import dev.segue.v1.Sampling;
import dev.segue.v1.SessionMode;
import dev.segue.v1.SessionSettings;
import dev.segue.v1.TurnDetection;
import dev.segue.v1.Voice;
import java.util.List;
import java.util.Set;

/** A session's settings, with every default filled in, and the requests that follow from them. */
record Settings(SessionSettings all) {
    /** Work done ahead is held through the silence, and must not be taken for a client that has stalled. */
    private static final int MAX_DETECTION_MS = 10_000;

    private static final Set<Descriptor> MERGED =
            Set.of(Voice.getDescriptor(), Sampling.getDescriptor(), TurnDetection.getDescriptor());

    static Settings defaults(Pipeline pipeline) {
        SessionMode mode = pipeline.stage(StageRole.THINKER).isEmpty()
                ? SessionMode.SESSION_MODE_TRANSCRIPTION
                : pipeline.stage(StageRole.TALKER).isPresent() || pipeline.thinkerSpeaks()
                        ? SessionMode.SESSION_MODE_SPEECH
                        : SessionMode.SESSION_MODE_TEXT;
        TurnDetector.Settings detector = TurnDetector.Settings.DEFAULT;
        return new Settings(SessionSettings.newBuilder()
                .setModel(pipeline.name())
                .setMode(mode)
                .setTurnDetection(TurnDetection.newBuilder()
                        .setEnabled(true)
                        .setThreshold(detector.threshold())
                        .setPrefixPaddingMs(detector.prefixPaddingMs())
                        .setSilenceDurationMs(detector.silenceMs())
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
        Settings changed = new Settings(merged.build());
        var _ = changed.detector();
        requests.check(
                changed.replies()
                        ? changed.reply(HistoryWriter.of(changed.all.getInstructions(), List.of(), null))
                        : changed.transcription(Microphone.recording(ByteString.copyFrom(new byte[2]))));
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

    TurnDetector.Settings detector() {
        try {
            return new TurnDetector.Settings(
                    detection().getThreshold(),
                    bounded("prefix_padding_ms", detection().getPrefixPaddingMs()),
                    bounded("silence_duration_ms", detection().getSilenceDurationMs()));
        } catch (IllegalArgumentException e) {
            throw SegueException.invalid("turn_detection", e.getMessage() + ".");
        }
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

    private static void merge(com.google.protobuf.Message update, com.google.protobuf.Message.Builder into) {
        update.getAllFields().forEach((field, value) -> {
            if (value instanceof com.google.protobuf.Message inner && MERGED.contains(inner.getDescriptorForType())) {
                merge(inner, into.getFieldBuilder(field));
            } else {
                into.setField(field, value);
            }
        });
    }

    private static int bounded(String name, int ms) {
        if (Integer.toUnsignedLong(ms) > MAX_DETECTION_MS) {
            throw SegueException.invalid(name, name + " must be at most " + MAX_DETECTION_MS + ".");
        }
        return ms;
    }
}
