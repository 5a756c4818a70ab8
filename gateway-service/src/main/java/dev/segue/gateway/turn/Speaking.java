package dev.segue.gateway.turn;

import com.google.protobuf.ByteString;
import dev.segue.gateway.routing.StageCall;
import dev.segue.gateway.voices.UploadedVoice;
import dev.segue.proto.StageMethod;
import dev.segue.v1.Phrase;
import dev.segue.v1.PhrasePlan;
import dev.segue.v1.SpeakRequest;
import dev.segue.v1.SpeakResponse;
import dev.segue.v1.SpeakStart;
import dev.segue.v1.SpokenWord;
import dev.segue.v1.WordSpan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The talker's part of a turn. It knows the very sample that comes next, from which another replica can go on. One that
 * cannot says the phrase again from its start.
 */
final class Speaking implements Runnable {
    private final Lane lane;
    private final ValidRequest request;
    private final Casting casting;
    private final Script script;
    private final Output output;
    private PhrasePlan plan = PhrasePlan.getDefaultInstance();
    private List<WordSpan> spans = List.of();
    private int lineIndex;
    private long lineStartFrame;
    private long lineFramesSent;
    private int lineWordsSent;

    /** Of the lines that have been said: their real length, and what was expected of them. */
    private long saidFrames;

    private long expectedFrames;

    Speaking(Lane lane, ValidRequest request, Casting casting, Script script, Output output) {
        this.lane = lane;
        this.request = request;
        this.casting = casting;
        this.script = script;
        this.output = output;
    }

    @Override
    public void run() {
        String voice = casting.awaitVoice(lane.scope());
        lane.call(StageMethod.SPEAK, call -> speak(call, voice), _ -> true);
        lane.done();
    }

    private void speak(StageCall<SpeakRequest, SpeakResponse> call, String voice) {
        start(call, voice);
        if (!lane.abilities().getResumes()) {
            lineStartFrame += lineFramesSent;
            lineFramesSent = 0;
        }
        int resumedLine = lineIndex;
        long skipFrames = lineFramesSent;
        Consumer<Script.Line> send = line -> {
            Phrase.Builder phrase = line.phrase().toBuilder();
            call.hasWork(true);
            call.send(SpeakRequest.newBuilder()
                    .setPhrase(phrase.setSkipFrames(phrase.getIndex() == resumedLine ? skipFrames : 0))
                    .build());
        };
        try (Scope.Hook _ = script.lines().follow(resumedLine, send, call::endInput)) {
            for (Optional<SpeakResponse> next = call.next(); next.isPresent(); next = call.next()) {
                SpeakResponse message = next.get();
                if (message.hasPlan()) {
                    begin(message.getPlan());
                }
                lineFramesSent += message.getPcm().size() / Speech.FRAME_BYTES;
                boolean lineEnds = plan.getOpenEnded() ? message.getEndsPhrase() : lineFramesSent >= plan.getFrames();
                if (message.hasPcm()) {
                    passOn(message.getPcm(), lineEnds);
                }
                if (lineEnds) {
                    finishLine();
                    script.lines().ifCaughtUp(lineIndex, () -> call.hasWork(false));
                }
            }
        }
    }

    private void start(StageCall<SpeakRequest, SpeakResponse> call, String voice) {
        UploadedVoice upload = request.voice().upload();
        call.send(SpeakRequest.newBuilder()
                .setStart(SpeakStart.newBuilder()
                        .setVoice(voice)
                        .setCloned(upload != null)
                        .setSpeed(request.request().getVoice().getSpeed())
                        .setSeed(request.request().getSampling().getSeed()))
                .build());
        if (upload != null
                && call.next().filter(SpeakResponse::getWantsReference).isPresent()) {
            call.send(SpeakRequest.newBuilder()
                    .setReference(upload.recording().get())
                    .build());
        }
    }

    private void begin(PhrasePlan next) {
        plan = next;
        Script.Line line = script.lines().get(lineIndex);
        long frames = plan.getOpenEnded()
                ? Math.round(expectedFrames(line) * (expectedFrames == 0 ? 1 : (double) saidFrames / expectedFrames))
                : plan.getFrames();
        spans = lane.abilities().getTimesWords()
                ? plan.getWordsList()
                : estimate(line.phrase().getWordsList(), frames);
        output.checkAudioLength(lineStartFrame + plan.getFrames());
        if (request.request().hasSay()) {
            output.accept();
        }
    }

    private void passOn(ByteString pcm, boolean lineEnds) {
        output.checkAudioLength(lineStartFrame + lineFramesSent);
        List<SpokenWord> written = script.lines().get(lineIndex).written();
        List<SpokenWord> starting = new ArrayList<>();
        // An estimate can run past the end.
        long last = lineEnds ? lineFramesSent : Long.MAX_VALUE;
        for (; lineWordsSent < spans.size(); lineWordsSent++) {
            WordSpan span = spans.get(lineWordsSent);
            if (span.getStartFrame() >= lineFramesSent && !lineEnds) {
                break;
            }
            starting.add(written.get(lineWordsSent).toBuilder()
                    .setStartS(Speech.seconds(lineStartFrame + Math.min(span.getStartFrame(), last)))
                    .setEndS(Speech.seconds(lineStartFrame + Math.min(span.getEndFrame(), last)))
                    .build());
        }
        output.audio(lane.stage().stageId(), pcm, starting);
    }

    private void finishLine() {
        Script.Line line = script.lines().get(lineIndex++);
        script.voiced(line);
        saidFrames += lineFramesSent;
        expectedFrames += expectedFrames(line);
        lineStartFrame += lineFramesSent;
        lineFramesSent = 0;
        lineWordsSent = 0;
    }

    private static long expectedFrames(Script.Line line) {
        return line.estimate().toMillis() * Speech.RATE_HZ / 1000;
    }

    /** Each word gets a share of the phrase that follows its length. */
    private static List<WordSpan> estimate(List<String> words, long frames) {
        long allChars = words.stream().mapToLong(word -> word.length() + 1).sum();
        List<WordSpan> spans = new ArrayList<>();
        long chars = 0;
        for (String word : words) {
            long start = frames * chars / allChars;
            chars += word.length() + 1;
            spans.add(WordSpan.newBuilder()
                    .setStartFrame(start)
                    .setEndFrame(frames * chars / allChars)
                    .build());
        }
        return spans;
    }
}
