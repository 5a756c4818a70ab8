package dev.segue.gateway.turn;

import com.google.protobuf.ByteString;
import dev.segue.deployment.Limits;
import dev.segue.deployment.Plan;
import dev.segue.deployment.StagePlan;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.OpenAiBackend;
import dev.segue.gateway.turn.ValidRequest.Placed;
import dev.segue.proto.SegueException;
import dev.segue.v1.EncodeRequest;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.Image;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.Recording;
import dev.segue.v1.Role;
import dev.segue.v1.Sampling;
import dev.segue.v1.Voice;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Everything that can be known to be wrong with a request before any stage sees it. */
final class RequestRules {
    private final Plan plan;
    private final Supplier<List<String>> installedVoices;
    private final BooleanSupplier visionHears;
    private final boolean thinkerSpeaks;

    RequestRules(Plan plan, Supplier<List<String>> installedVoices, BooleanSupplier visionHears) {
        this.plan = plan;
        this.visionHears = visionHears;
        this.installedVoices = installedVoices;
        this.thinkerSpeaks = plan.stages().stream()
                .anyMatch(stage -> stage.backend() instanceof OpenAiBackend backend && backend.speaks());
    }

    ValidRequest check(GenerateRequest request) {
        GenerateRequest.Builder complete = request.toBuilder()
                .setRequestId(RequestIds.orFresh(request.getRequestId()))
                .setSampling(SamplingRules.complete(request.getSampling()));
        Set<StageRole> roles = EnumSet.noneOf(StageRole.class);
        List<Placed<Image>> images = new ArrayList<>();
        List<Placed<Recording>> recordings = new ArrayList<>();
        boolean thinks = request.hasConversation() || request.hasPrompt();
        boolean thinkerDoesAll = thinks && thinkerSpeaks;

        switch (request.getInputCase()) {
            case CONVERSATION -> collectMedia(request.getConversation().getMessagesList(), images, recordings);
            case PROMPT -> requireText("prompt", request.getPrompt());
            case SAY -> {
                requireText("input", request.getSay());
                checkTextBytes(request.getSayBytes().size(), need(StageRole.TALKER, "to speak", roles));
                complete.setVoice(request.getVoice());
            }
            case TRANSCRIBE -> {
                recordings.add(new Placed<>(0, request.getTranscribe()));
                complete.clearVoice();
            }
            case INPUT_NOT_SET ->
                throw SegueException.invalid(
                        "input", "The request has no conversation, prompt, text to say or recording.");
        }
        if (thinks) {
            Limits limits = need(StageRole.THINKER, "to write a reply", roles);
            checkTextBytes(textBytes(request), limits);
            checkTokenCap(request.getSampling(), limits);
        }
        if (!images.isEmpty()) {
            checkImages(images, need(thinkerDoesAll ? StageRole.THINKER : StageRole.VISION, "to see an image", roles));
        }
        List<Placed<EncodeRequest>> encoded = new ArrayList<>();
        images.forEach(image -> encoded.add(new Placed<>(
                image.place(),
                EncodeRequest.newBuilder().setImage(image.media()).build())));
        boolean modelHears = thinks && !recordings.isEmpty() && visionHears.getAsBoolean();
        boolean transcribed = !modelHears || plan.stage(StageRole.TRANSCRIBER).isPresent();
        for (Placed<Recording> recording : recordings) {
            if (modelHears) {
                checkRecording(recording.media(), need(StageRole.VISION, "to hear a recording", roles));
                encoded.add(new Placed<>(
                        recording.place(),
                        EncodeRequest.newBuilder()
                                .setRecording(recording.media())
                                .build()));
            }
            if (transcribed) {
                checkRecording(
                        recording.media(),
                        need(thinkerDoesAll ? StageRole.THINKER : StageRole.TRANSCRIBER, "to hear a recording", roles));
            }
        }
        encoded.sort(Comparator.comparingInt(Placed::place));
        int maxOutputAudioS = 0;
        if (complete.hasVoice()) {
            maxOutputAudioS = need(thinkerDoesAll ? StageRole.THINKER : StageRole.TALKER, "to speak", roles)
                    .maxOutputAudioS();
            complete.setVoice(completeVoice(complete.getVoice(), thinkerDoesAll));
        }
        return new ValidRequest(
                complete.build(),
                roles,
                thinkerDoesAll ? List.of() : encoded,
                thinkerDoesAll || !transcribed ? List.of() : recordings,
                timeout(roles),
                maxOutputAudioS);
    }

    private Limits need(StageRole role, String purpose, Set<StageRole> roles) {
        roles.add(role);
        return plan.stage(role)
                .orElseThrow(() -> SegueException.unsupported(
                        role.label(),
                        "The request needs a %s stage %s, and the pipeline \"%s\" has none."
                                .formatted(role.label(), purpose, plan.pipeline())))
                .limits();
    }

    private Duration timeout(Set<StageRole> roles) {
        return Duration.ofSeconds(plan.stages().stream()
                .filter(stage -> roles.contains(stage.role()))
                .map(StagePlan::limits)
                .mapToInt(Limits::requestTimeoutS)
                .min()
                .orElseThrow());
    }

    private Voice completeVoice(Voice asked, boolean namesBelongToEngine) {
        float speed = asked.hasSpeed() ? asked.getSpeed() : 1;
        SamplingRules.within("speed", speed, 0.25f, 4);
        String name =
                namesBelongToEngine ? asked.getName() : VoiceNames.resolve(asked.getName(), installedVoices.get());
        return Voice.newBuilder().setName(name).setSpeed(speed).build();
    }

    private static void collectMedia(
            List<Message> messages, List<Placed<Image>> images, List<Placed<Recording>> recordings) {
        if (messages.isEmpty()) {
            throw SegueException.invalid("messages", "The conversation has no messages.");
        }
        for (Message message : messages) {
            if (message.getRole() == Role.UNRECOGNIZED) {
                throw SegueException.invalid(
                        "messages", "A message has the unknown role " + message.getRoleValue() + ".");
            }
            for (Part part : message.getPartsList()) {
                int place = images.size() + recordings.size();
                switch (part.getContentCase()) {
                    case IMAGE -> images.add(new Placed<>(place, part.getImage()));
                    case RECORDING -> recordings.add(new Placed<>(place, part.getRecording()));
                    case TEXT -> {}
                    case CONTENT_NOT_SET ->
                        throw SegueException.invalid("messages", "A message has a part with no content.");
                }
            }
        }
    }

    private static void requireText(String param, String text) {
        if (text.isEmpty()) {
            throw SegueException.invalid(param, "The " + param + " is empty.");
        }
    }

    private static long textBytes(GenerateRequest request) {
        long bytes =
                (long) request.getPromptBytes().size() + request.getFormat().getSerializedSize();
        for (Message message : request.getConversation().getMessagesList()) {
            bytes += message.getPartsList().stream()
                    .mapToLong(part -> part.getTextBytes().size())
                    .sum();
            bytes += message.getToolCallsList().stream()
                    .mapToLong(call -> call.getSerializedSize())
                    .sum();
        }
        return bytes;
    }

    private static void checkTextBytes(long bytes, Limits limits) {
        atMost("max_text_bytes", "The request has %d bytes of text", bytes, limits.maxTextBytes());
    }

    private static void checkTokenCap(Sampling sampling, Limits limits) {
        if (sampling.hasMaxNewTokens() && sampling.getMaxNewTokens() == 0) {
            throw SegueException.invalid("max_new_tokens", "The reply's token cap must be at least 1.");
        }
        atMost(
                "max_new_tokens",
                "The request asks for up to %d tokens",
                Integer.toUnsignedLong(sampling.getMaxNewTokens()),
                limits.maxNewTokens());
    }

    private static void checkImages(List<Placed<Image>> images, Limits limits) {
        atMost("max_images", "The request has %d images", images.size(), limits.maxImages());
        images.forEach(image -> checkFile("An image", image.media().getData(), limits));
    }

    private static void checkRecording(Recording recording, Limits limits) {
        checkFile("A recording", recording.hasPcm() ? recording.getPcm().getData() : recording.getFile(), limits);
        checkTextBytes(recording.getPromptBytes().size(), limits);
    }

    private static void checkFile(String kind, ByteString data, Limits limits) {
        if (data.isEmpty()) {
            throw SegueException.invalid("file", kind + " is empty.");
        }
        atMost("max_input_bytes", kind + " has %d bytes", data.size(), limits.maxInputBytes());
    }

    private static void atMost(String limitName, String finding, long value, long limit) {
        if (value > limit) {
            throw SegueException.invalid(
                    limitName, finding.formatted(value) + ", over the limit %s of %d.".formatted(limitName, limit));
        }
    }
}
