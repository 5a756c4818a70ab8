package dev.segue.gateway.session;

import dev.segue.v1.End;
import dev.segue.v1.Failure;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.ItemHeard;
import dev.segue.v1.Message;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Brings the words of a session's turns and recordings into its history: in order, and through its filters. */
final class Transcriptions {
    /** {@code captioned} is the start of its text that the client has had already. */
    private record Job(
            Entry entry,
            int part,
            Dictation dictation,
            @Nullable GenerateRequest request,
            String captioned) {}

    /** Beyond this many the session takes no commands, which slows a client that sends a file at full speed. */
    private static final int MAX_BACKLOG = 4;

    private final SessionRequests requests;
    private final Screener screener;
    private final Events events;
    private final Alarms alarms;
    private final Consumer<Dictation.Result> onHeard;
    private final Queue<Job> jobs = new ArrayDeque<>();

    Transcriptions(
            SessionRequests requests,
            Screener screener,
            Events events,
            Alarms alarms,
            Consumer<Dictation.Result> onHeard) {
        this.requests = requests;
        this.screener = screener;
        this.events = events;
        this.alarms = alarms;
        this.onHeard = onHeard;
    }

    void addRecording(Entry entry, int part, GenerateRequest request) {
        add(new Job(entry, part, new Dictation(requests, alarms, "", _ -> {}), request, ""));
    }

    /** The dictation has all of the turn's pieces. */
    void addTurn(Entry entry, Dictation dictation, String captioned) {
        add(new Job(entry, 0, dictation, null, captioned));
    }

    boolean isBusy() {
        return !jobs.isEmpty();
    }

    boolean hasRoom() {
        return jobs.size() < MAX_BACKLOG;
    }

    long bytes() {
        return jobs.stream()
                .mapToLong(job -> job.dictation().bytes()
                        + (job.request() == null ? 0 : job.request().getSerializedSize()))
                .sum();
    }

    void close() {
        jobs.forEach(job -> job.dictation().abandon());
    }

    private void add(Job job) {
        jobs.add(job);
        if (jobs.size() == 1) {
            start(job);
        }
    }

    private void start(Job job) {
        if (job.request() != null) {
            job.dictation().add(job.request());
        }
        job.dictation()
                .finish(result -> screener.spoken(
                        job.entry(), job.part(), result.transcript().getText(), new Screener.Outcome() {
                            @Override
                            public void passed(Message message) {
                                heard(
                                        job,
                                        result.reworded(
                                                message.getParts(job.part()).getText()));
                            }

                            @Override
                            public void failed(Failure why) {
                                heard(job, result.failed(why));
                            }
                        }));
    }

    private void heard(Job job, Dictation.Result result) {
        String text = result.transcript().getText();
        End end = result.end();
        job.entry().setText(job.part(), text);
        if (text.length() > job.captioned().length()) {
            events.caption(
                    job.entry().id(), job.part(), text.substring(job.captioned().length()));
        }
        ItemHeard.Builder heard =
                ItemHeard.newBuilder().setItemId(job.entry().id()).setPartIndex(job.part());
        events.add(Events.event()
                .setStageId(
                        end.getStageTimesCount() == 0 ? 0 : end.getStageTimes(0).getStageId())
                .setHeard(
                        end.hasFailure()
                                ? heard.setFailure(end.getFailure())
                                : heard.setTranscript(result.transcript())));
        onHeard.accept(result);
        jobs.remove();
        if (!jobs.isEmpty()) {
            start(jobs.element());
        }
    }
}
