package dev.segue.gateway.turn;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.FilterPlan;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.gateway.turn.ValidRequest.Placed;
import dev.segue.proto.Conversations;
import dev.segue.proto.SegueException;
import dev.segue.v1.Conversation;
import dev.segue.v1.EncodeRequest;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.Image;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.Recording;
import dev.segue.v1.Role;
import dev.segue.v1.Video;
import dev.segue.v1.VideoSampling;
import dev.segue.v1.Voice;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Works out which stages one request needs, and refuses whatever can be known to be wrong before any sees it. */
final class RequestRules {
    private final Pipeline pipeline;
    private final Set<StageRole> roles = EnumSet.noneOf(StageRole.class);
    private final List<Placed<Image>> images = new ArrayList<>();
    private final List<Placed<Recording>> recordings = new ArrayList<>();
    private final List<Video> videos = new ArrayList<>();
    private final List<Placed<EncodeRequest>> encoded = new ArrayList<>();

    RequestRules(Pipeline pipeline) {
        this.pipeline = pipeline;
    }

    ValidRequest check(GenerateRequest asked, TurnOptions.Goal goal) {
        GenerateRequest.Builder request = asked.toBuilder()
                .setRequestId(RequestIds.orFresh(asked.getRequestId()))
                .setSampling(SamplingRules.complete(
                        asked.getSampling(), pipeline.defaults().sampling()));
        switch (asked.getInputCase()) {
            case CONVERSATION -> {
                collectMedia(asked.getConversation().getMessagesList());
                request.setConversation(instructed(asked.getConversation()));
                needThinker(request.build());
            }
            case PROMPT -> {
                requireText("prompt", asked.getPrompt());
                needThinker(request.build());
            }
            case SAY -> {
                requireText("input", asked.getSay());
                InputLimits.checkText(asked, need(StageRole.TALKER, "to speak"));
                request.setVoice(asked.getVoice());
            }
            case TRANSCRIBE -> {
                recordings.add(new Placed<>(0, asked.getTranscribe()));
                request.clearVoice();
            }
            case INPUT_NOT_SET ->
                throw SegueException.invalid(
                        "input", "The request has no conversation, prompt, text to say or recording.");
        }
        routeImages();
        routeRecordings();
        routeVideos();
        encoded.sort(Comparator.comparingInt(Placed::place));
        int maxOutputAudioS = 0;
        VoiceChoice voice = VoiceChoice.NONE;
        if (request.hasVoice()) {
            boolean byThinker = thinks() && pipeline.thinkerSpeaks();
            maxOutputAudioS = need(byThinker ? StageRole.THINKER : StageRole.TALKER, "to speak")
                    .maxOutputAudioS();
            float speed = request.getVoice().hasSpeed() ? request.getVoice().getSpeed() : 1;
            SamplingRules.within("speed", speed, 0.25f, 4);
            voice = voice(request.getVoice().getName(), byThinker);
            request.setVoice(Voice.newBuilder().setName(voice.name()).setSpeed(speed));
        }
        return new ValidRequest(
                pipeline,
                request.build(),
                stages(goal),
                encoded,
                roles.contains(StageRole.TRANSCRIBER) ? recordings : List.of(),
                voice,
                maxOutputAudioS);
    }

    /** For a conversation that only the filters before the thinker are to see. */
    ValidRequest checkScreening(GenerateRequest request) {
        return new ValidRequest(
                pipeline,
                request.toBuilder()
                        .setRequestId(RequestIds.orFresh(request.getRequestId()))
                        .build(),
                pipeline.filters(FilterPlan.Point.BEFORE_THINKER),
                List.of(),
                List.of(),
                VoiceChoice.NONE,
                0);
    }

    private boolean thinks() {
        return roles.contains(StageRole.THINKER);
    }

    private void needThinker(GenerateRequest request) {
        Limits limits = need(StageRole.THINKER, "to write a reply");
        InputLimits.checkText(request, limits);
        InputLimits.checkTokenCap(request.getSampling(), limits);
    }

    private void routeImages() {
        if (images.isEmpty()) {
            return;
        }
        boolean asFiles = pipeline.thinkerTakesFiles();
        InputLimits.checkImages(images, need(asFiles ? StageRole.THINKER : StageRole.VISION, "to see an image"));
        if (!asFiles) {
            images.forEach(image -> encoded.add(new Placed<>(
                    image.place(),
                    EncodeRequest.newBuilder().setImage(image.media()).build())));
        }
    }

    /** Behind a filter no model gets the sound itself, since a filter can take something out of words alone. */
    private void routeRecordings() {
        if (recordings.isEmpty()) {
            return;
        }
        if (thinks() && pipeline.thinkerHears()) {
            InputLimits.checkRecordings(recordings, need(StageRole.THINKER, "to hear a recording"));
            return;
        }
        boolean modelHears = thinks()
                && !pipeline.screens()
                && pipeline.described(StageRole.VISION).getAbilities().getHears();
        if (modelHears) {
            InputLimits.checkRecordings(recordings, need(StageRole.VISION, "to hear a recording"));
            recordings.forEach(recording -> encoded.add(new Placed<>(
                    recording.place(),
                    EncodeRequest.newBuilder().setRecording(recording.media()).build())));
        }
        if (!modelHears || pipeline.stage(StageRole.TRANSCRIBER).isPresent()) {
            InputLimits.checkRecordings(recordings, need(StageRole.TRANSCRIBER, "to hear a recording"));
        }
    }

    /** Their frames share what the request's images leave of {@code max_images}. Without a transcriber, they are silent. */
    private void routeVideos() {
        if (videos.isEmpty()) {
            return;
        }
        int frames = Math.min(
                Watching.MAX_FRAMES,
                InputLimits.checkVideos(videos, images.size(), need(StageRole.VISION, "to watch a video")));
        pipeline.stage(StageRole.TRANSCRIBER).ifPresent(_ -> roles.add(StageRole.TRANSCRIBER));
        videos.forEach(video -> encoded.add(new Placed<>(
                0,
                EncodeRequest.newBuilder()
                        .setVideo(VideoSampling.newBuilder().setVideo(video).setMaxFrames(frames))
                        .build())));
    }

    private Limits need(StageRole role, String purpose) {
        Optional<StagePlan> stage = pipeline.stage(role);
        if (stage.isEmpty()) {
            // A thinker that has not yet said what it can do may turn out to need no such stage.
            pipeline.stage(StageRole.THINKER)
                    .filter(_ ->
                            thinks() && !pipeline.described(StageRole.THINKER).hasStatus())
                    .flatMap(thinker -> pipeline.pool(thinker).unready())
                    .ifPresent(why -> {
                        throw SegueException.unavailable(why).in(StageRole.THINKER.label());
                    });
            throw SegueException.unsupported(
                    role.label(),
                    "The request needs a %s stage %s, and the pipeline \"%s\" has none."
                            .formatted(role.label(), purpose, pipeline.name()));
        }
        roles.add(role);
        return stage.get().limits();
    }

    private List<StagePlan> stages(TurnOptions.Goal goal) {
        List<StagePlan> stages = new ArrayList<>();
        for (StageRole role : roles) {
            if (role == StageRole.THINKER) {
                stages.addAll(pipeline.filters(FilterPlan.Point.BEFORE_THINKER));
            }
            stages.add(pipeline.stage(role).orElseThrow());
            if (role == StageRole.THINKER && goal == TurnOptions.Goal.REPLY) {
                stages.addAll(pipeline.filters(FilterPlan.Point.AFTER_THINKER));
            }
        }
        return stages;
    }

    /** A thinker would leave its own instructions out once a filter had added a system message, so they go in first. */
    private Conversation instructed(Conversation conversation) {
        String instructions = pipeline.defaults().systemPrompt();
        if (instructions.isEmpty() && pipeline.screens()) {
            instructions =
                    pipeline.stage(StageRole.THINKER).orElseThrow().backend().systemPrompt();
        }
        return Conversations.instructed(conversation, instructions);
    }

    private VoiceChoice voice(String name, boolean namesBelongToEngine) {
        return namesBelongToEngine
                ? new VoiceChoice(name.isEmpty() ? pipeline.defaults().voice() : name, false, null)
                : pipeline.voice(name);
    }

    private void collectMedia(List<Message> messages) {
        if (messages.isEmpty()) {
            throw SegueException.invalid("messages", "The conversation has no messages.");
        }
        // Recordings that pass through a filter reach the thinker as text, and leave no place to fill.
        boolean recordingsHavePlaces = !pipeline.screens();
        for (Message message : messages) {
            if (message.getRole() == Role.UNRECOGNIZED) {
                throw SegueException.invalid(
                        "messages", "A message has the unknown role " + message.getRoleValue() + ".");
            }
            for (Part part : message.getPartsList()) {
                int place = images.size() + (recordingsHavePlaces ? recordings.size() : 0);
                switch (part.getContentCase()) {
                    case IMAGE -> images.add(new Placed<>(place, part.getImage()));
                    case RECORDING -> recordings.add(new Placed<>(place, part.getRecording()));
                    case VIDEO -> videos.add(part.getVideo());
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
}
