package dev.segue.gateway.turn;

import dev.segue.deployment.StageRole;
import dev.segue.gateway.routing.StageCall;
import dev.segue.proto.SegueException;
import dev.segue.proto.StageMethod;
import dev.segue.v1.Conversation;
import dev.segue.v1.Fill;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.Image;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.Recording;
import dev.segue.v1.ThinkRequest;
import dev.segue.v1.ThinkResponse;
import dev.segue.v1.ThinkStart;
import dev.segue.v1.ThinkStep;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The thinker's part of a turn. It keeps the ids of the tokens passed on, from which another replica can go on. */
final class Thinking implements Runnable {
    private final Lane lane;
    private final ThinkStart start;
    private final Feed<Fill> fills;
    private final ReplySink reply;
    private final Output output;
    private final List<Integer> tokenIds = new ArrayList<>();
    private boolean begun;
    private boolean renewing;

    Thinking(Lane lane, ThinkStart start, Feed<Fill> fills, ReplySink reply, Output output) {
        this.lane = lane;
        this.start = start;
        this.fills = fills;
        this.reply = reply;
        this.output = output;
    }

    @Override
    public void run() {
        do {
            lane.call(StageMethod.THINK, this::think, abilities -> !begun || abilities.getResumes());
        } while (renewing);
        lane.done();
    }

    private void think(StageCall<ThinkRequest, ThinkResponse> call) {
        renewing = false;
        int renewAt = 0;
        call.send(ThinkRequest.newBuilder()
                .setStart(start.toBuilder().addAllResumeTokenIds(tokenIds))
                .build());
        try (Scope.Hook _ = fills.follow(
                0, fill -> call.send(ThinkRequest.newBuilder().setFill(fill).build()), call::endInput)) {
            for (Optional<ThinkResponse> next = call.next(); next.isPresent(); next = call.next()) {
                ThinkResponse message = next.get();
                if (message.hasLeased()) {
                    call.hasWork(true);
                    renewAt = message.getLeased().getRenewAtTokens();
                    output.leased(message.getLeased().getPromptTokens());
                } else if (message.hasStep()) {
                    passOn(message.getStep());
                    if (renewAt > 0 && tokenIds.size() >= renewAt) {
                        renewing = true;
                        return;
                    }
                } else if (message.hasFinish()) {
                    output.finished(message.getFinish());
                    reply.end();
                    call.finish();
                    return;
                }
            }
        }
        if (!start.getPrefillOnly()) {
            throw SegueException.internal("The thinker ended its call without finishing the reply.", null);
        }
    }

    private void passOn(ThinkStep step) {
        begun = true;
        tokenIds.addAll(step.getTokenIdsList());
        output.wrote(step);
        reply.write(step.getText());
        step.getToolCallsList().forEach(reply::call);
        output.spoke(step.getPcm());
    }

    /** {@code request} is the valid one's own, or what filters have made of it. */
    static ThinkStart.Builder startOf(ValidRequest valid, GenerateRequest request) {
        ThinkStart.Builder start = ThinkStart.newBuilder()
                .setSampling(request.getSampling())
                .setFormat(request.getFormat())
                .setEnableThinking(request.getEnableThinking());
        if (request.hasVoice() && !valid.uses(StageRole.TALKER)) {
            start.setVoice(request.getVoice());
        }
        if (request.hasPrompt()) {
            return start.setPrompt(request.getPrompt());
        }
        boolean hasFills = !valid.encoded().isEmpty() || valid.fillsTranscripts();
        return start.setConversation(hasFills ? withEmptyMedia(request.getConversation()) : request.getConversation());
    }

    static Conversation withEmptyMedia(Conversation conversation) {
        Conversation.Builder marked = conversation.toBuilder();
        for (Message.Builder message : marked.getMessagesBuilderList()) {
            for (Part.Builder part : message.getPartsBuilderList()) {
                if (part.hasImage()) {
                    part.setImage(Image.getDefaultInstance());
                } else if (part.hasRecording()) {
                    part.setRecording(Recording.getDefaultInstance());
                }
            }
        }
        return marked.build();
    }
}
