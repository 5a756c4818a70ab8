package dev.segue.gateway.turn;

import com.google.protobuf.ByteString;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.gateway.pacing.Playhead;
import dev.segue.proto.SegueException;
import dev.segue.v1.Audio;
import dev.segue.v1.End;
import dev.segue.v1.FinishReason;
import dev.segue.v1.GenerateResponse;
import dev.segue.v1.Heard;
import dev.segue.v1.SpokenWord;
import dev.segue.v1.ThinkFinish;
import dev.segue.v1.ThinkStep;
import dev.segue.v1.ToolCallDelta;
import dev.segue.v1.Transcript;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Where a turn's steps put what they make. It becomes events for the reader and moves the playhead. */
final class Output {
    private final Outbox outbox;
    private final Playhead playhead;
    private final int transcriberId;
    private final int thinkerId;
    private final int maxAudioS;
    private final End.Builder outcome = End.newBuilder().setFinishReason(FinishReason.FINISH_REASON_STOP);
    private final List<Duration> silences = new ArrayList<>();
    private long audioFrames;
    private boolean calling;
    private boolean endedByFilter;

    Output(ValidRequest request, Outbox outbox, Playhead playhead) {
        this.outbox = outbox;
        this.playhead = playhead;
        this.transcriberId = request.pipeline()
                .stage(StageRole.TRANSCRIBER)
                .map(StagePlan::stageId)
                .orElse(0);
        this.thinkerId = request.pipeline()
                .stage(StageRole.THINKER)
                .map(StagePlan::stageId)
                .orElse(0);
        this.maxAudioS = request.maxOutputAudioS();
    }

    /** From here on the request is not refused: a failure is its terminal event. */
    void accept() {
        outbox.accept();
    }

    synchronized void transcribed(Transcript transcript) {
        outcome.addTranscripts(transcript);
    }

    void heard(int recordingIndex, Transcript transcript) {
        outbox.add(from(transcriberId)
                .setHeard(Heard.newBuilder().setRecordingIndex(recordingIndex).setTranscript(transcript)));
    }

    synchronized void leased(int promptTokens) {
        outcome.getUsageBuilder().setPromptTokens(promptTokens);
        accept();
    }

    /** Only counts the step. What is in it may have filters to go through first. */
    synchronized void wrote(ThinkStep step) {
        int tokens = Math.max(1, step.getTokenIdsCount());
        outcome.getUsageBuilder().setCompletionTokens(outcome.getUsage().getCompletionTokens() + tokens);
        if (step.getCachedTokens() > 0) {
            outcome.getUsageBuilder().setCachedTokens(step.getCachedTokens());
        }
        if (!calling && step.getToolCallsCount() > 0) {
            calling = true;
            playhead.calling();
        }
        playhead.wrote(tokens);
    }

    /** Passes on a thinker's own speech. */
    synchronized void spoke(ByteString pcm) {
        if (!pcm.isEmpty()) {
            checkAudioLength(audioFrames + pcm.size() / Speech.FRAME_BYTES);
            audio(thinkerId, pcm, List.of());
        }
    }

    void text(String text) {
        if (!text.isEmpty()) {
            outbox.add(from(thinkerId).setText(text));
        }
    }

    void toolCall(ToolCallDelta delta) {
        outbox.add(from(thinkerId).setToolCall(delta));
    }

    /** This reason stands, whichever the thinker gives. */
    synchronized void endedByFilter() {
        endedByFilter = true;
    }

    synchronized void finished(ThinkFinish finish) {
        outcome.setFinishReason(finish.getFinishReason()).setUsage(finish.getUsage());
    }

    synchronized void audio(int stageId, ByteString pcm, List<SpokenWord> words) {
        long frames = pcm.size() / Speech.FRAME_BYTES;
        audioFrames += frames;
        outbox.add(from(stageId).setAudio(Audio.newBuilder().setPcm(pcm).addAllWords(words)));
        Duration silence = playhead.voiced(Speech.duration(frames));
        if (silences.isEmpty() || silence.isPositive()) {
            silences.add(silence);
        }
    }

    /** Refuses speech that would run to {@code frames} in all, if that is over the limit. */
    void checkAudioLength(long frames) {
        if (Speech.seconds(frames) > maxAudioS) {
            throw SegueException.invalid(
                    "max_output_audio_s",
                    "The speech would be longer than the limit max_output_audio_s of " + maxAudioS + " s.");
        }
    }

    /** The finish reason, usage and transcripts so far. */
    synchronized End.Builder outcome() {
        return endedByFilter
                ? outcome.clone().setFinishReason(FinishReason.FINISH_REASON_CONTENT_FILTER)
                : outcome.clone();
    }

    /** The wait for the first audio, and then each stall of a listener who began at once. */
    synchronized List<Duration> silences() {
        return List.copyOf(silences);
    }

    private static GenerateResponse.Builder from(int stageId) {
        return GenerateResponse.newBuilder().setStageId(stageId);
    }
}
