package dev.segue.gateway.session;

import dev.segue.proto.SegueException;
import dev.segue.v1.Conversation;
import dev.segue.v1.End;
import dev.segue.v1.Failure;
import dev.segue.v1.FinishReason;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Lets the filters before the thinker rewrite whatever is about to enter a history. They see all of the history with it,
 * since what they are to remove may have been said in two breaths, and may rewrite that too. One message at a time.
 */
final class Screener {
    /** Told of a message as the history may hold it, or of why it may not. */
    interface Outcome {
        void passed(Message message);

        void failed(Failure why);
    }

    /** {@code entry} is where the message will go, if the history has a place for it already. */
    private record Job(@Nullable Entry entry, Supplier<Message> message, Outcome outcome) {}

    /** {@code shown} has a message for each of {@code entries}, and then the job's own if that has no entry. */
    private record Running(Job job, List<Entry> entries, List<Message> shown, Run run) {}

    private final SessionRequests requests;
    private final History history;
    private final Queue<Job> jobs = new ArrayDeque<>();
    private @Nullable Running running;

    Screener(SessionRequests requests, History history) {
        this.requests = requests;
        this.history = history;
    }

    /** For a message that a client has sent. Its recordings come back as they are. */
    void typed(Message message, Outcome outcome) {
        boolean hasWords = message.getToolCallsCount() > 0
                || message.getPartsList().stream()
                        .anyMatch(part -> !part.getText().isEmpty());
        submit(new Job(null, () -> message, outcome), hasWords);
    }

    /** For the words of a recording, which are to become this part of the entry. */
    void spoken(Entry entry, int part, String words, Outcome outcome) {
        submit(
                new Job(
                        entry,
                        () -> entry.message().toBuilder()
                                .setParts(part, Part.newBuilder().setText(words))
                                .build(),
                        outcome),
                !words.isEmpty());
    }

    boolean isBusy() {
        return !jobs.isEmpty();
    }

    /** The command after one that adds an item may name that item, so it has to wait. */
    boolean hasRoom() {
        return jobs.stream().allMatch(job -> job.entry() != null);
    }

    void close() {
        if (running != null) {
            running.run().abandon();
        }
    }

    private void submit(Job job, boolean hasWords) {
        if (requests.pipeline().screens() && (hasWords || isBusy())) {
            jobs.add(job);
            startNext();
        } else {
            job.outcome().passed(job.message().get());
        }
    }

    private void startNext() {
        if (running == null && !jobs.isEmpty()) {
            Running started = start(jobs.element());
            running = started;
            started.run().onEnd(end -> {
                jobs.remove();
                running = null;
                conclude(started, end);
                startNext();
            });
        }
    }

    private Running start(Job job) {
        List<Entry> entries = List.copyOf(history.entries());
        List<Message> shown = entries.stream()
                .map(entry -> entry.equals(job.entry()) ? job.message().get() : entry.message())
                .collect(Collectors.toCollection(ArrayList::new));
        if (entries.stream().noneMatch(entry -> entry.equals(job.entry()))) {
            shown.add(job.message().get());
        }
        return new Running(
                job,
                entries,
                shown,
                requests.screen(Conversation.newBuilder().addAllMessages(shown).build()));
    }

    private void conclude(Running done, End end) {
        Job job = done.job();
        if (end.getFinishReason() != FinishReason.FINISH_REASON_STOP) {
            job.outcome()
                    .failed(
                            end.hasFailure()
                                    ? end.getFailure()
                                    : SegueException.unavailable("The filter's work was aborted.")
                                            .failure());
            return;
        }
        List<Message> screened = done.run().screened().getMessagesList();
        int own = screened.size() - 1;
        for (int index = 0; index < done.entries().size(); index++) {
            Entry entry = done.entries().get(index);
            if (entry.equals(job.entry())) {
                own = index;
            }
            // What has been written or cut meanwhile is left for the next time.
            Message before = done.shown().get(index);
            if (entry.equals(job.entry()) || entry.message().equals(before)) {
                entry.rewrite(reworded(before, screened.get(index)));
            }
        }
        job.outcome().passed(reworded(done.shown().get(own), screened.get(own)));
    }

    /** A filter changes only words, and is shown no recording. */
    private static Message reworded(Message shown, Message screened) {
        Message.Builder message = screened.toBuilder();
        for (int part = 0; part < shown.getPartsCount(); part++) {
            if (!shown.getParts(part).hasText()) {
                message.setParts(part, shown.getParts(part));
            }
        }
        return message.build();
    }
}
