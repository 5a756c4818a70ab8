package dev.segue.text.builtin;

import dev.segue.kit.Call;
import dev.segue.operations.memory.Allotment.Lease;
import dev.segue.proto.SegueException;
import dev.segue.text.batch.Sequence;
import dev.segue.text.batch.Sequence.Purpose;
import dev.segue.text.format.ReplyShape;
import dev.segue.text.prompt.Draft;
import dev.segue.text.prompt.Prompt;
import dev.segue.text.reply.ReplyWriter;
import dev.segue.v1.FinishReason;
import dev.segue.v1.PromptLeased;
import dev.segue.v1.ThinkFinish;
import dev.segue.v1.ThinkRequest;
import dev.segue.v1.ThinkResponse;
import dev.segue.v1.ThinkStart;
import dev.segue.v1.ThinkStep;
import dev.segue.v1.Usage;
import java.util.Optional;

/** The path of one request, from its start to its finish. */
final class ThinkCall {
    private final Thinker thinker;
    private final Call<ThinkRequest, ThinkResponse> call;
    private final ThinkStart start;
    private final PendingTokens outbox;

    ThinkCall(Thinker thinker, Call<ThinkRequest, ThinkResponse> call, ThinkStart start) {
        this.thinker = thinker;
        this.call = call;
        this.start = start;
        this.outbox = new PendingTokens(call, start.getPrefillOnly(), thinker.engine()::wake);
    }

    /** Sends everything but the finish, which it returns once compute has stopped and the lease is free. */
    ThinkFinish run() {
        thinker.limits().check(start);
        ReplyShape shape = thinker.shapes()
                .of(call.cacheScope(), start.getFormat(), thinker.prompter().callStyle());
        try (Shaping shaping = new Shaping(start, thinker.model().vocabulary(), shape);
                Lease lease = thinker.cells().open(call.cacheScope());
                Sequence sequence = thinker.engine().open(outbox);
                Call.Subscription _ = call.onStop(outbox::end);
                Call.Subscription _ = call.onChange(thinker.engine()::wake)) {
            Prompt prompt = gather(lease, sequence);
            return start.getPrefillOnly() ? cache(prompt, lease, sequence) : answer(prompt, lease, sequence, shaping);
        }
    }

    /** Takes the fills, and meanwhile has the leading part prefilled if there is room for it. */
    private Prompt gather(Lease lease, Sequence sequence) {
        Draft draft = thinker.prompter().draft(start);
        while (true) {
            if (!draft.isComplete()) {
                Prompt known = thinker.openings().scoped(draft.known(), call.cacheScope());
                if (lease.tryGrowTo(known.size())) {
                    sequence.give(known, Purpose.AHEAD);
                }
            }
            Optional<ThinkRequest> message = call.next();
            if (message.isEmpty()) {
                return thinker.openings().scoped(draft.whole(), call.cacheScope());
            }
            if (!message.get().hasFill()) {
                throw SegueException.invalid("fill", "Only fills may follow `start`.");
            }
            draft.fill(message.get().getFill());
        }
    }

    private ThinkFinish cache(Prompt prompt, Lease lease, Sequence sequence) {
        lease.growTo(prompt.size());
        sequence.give(prompt, Purpose.CACHE);
        relay(prompt.size(), prompt.size(), 0);
        return finish(FinishReason.FINISH_REASON_STOP, prompt.size(), prompt.size(), 0);
    }

    private ThinkFinish answer(Prompt prompt, Lease lease, Sequence sequence, Shaping shaping) {
        if (prompt.size() == 0) {
            throw SegueException.invalid("prompt", "The prompt is empty.");
        }
        int cap = thinker.limits().stretch(start, prompt.size());
        lease.growTo(prompt.size() + cap);
        ReplyWriter reply =
                shaping.begin(new ReplyWriter.Outset(cap, thinker.prompter().reasoning(), prompt.opensReasoning()));
        Prompt resumed = prompt.followedBy(start.getResumeTokenIdsList());
        if (reply.finishReason().isPresent()) {
            // The lost replica had sent every token.
            outbox.prefilled(resumed.size());
            outbox.end();
        } else {
            outbox.writeWith(reply);
            sequence.give(resumed, Purpose.REPLY);
        }
        relay(prompt.size(), resumed.size(), thinker.limits().renewAt(start, prompt.size(), cap));
        return finish(reply.finishReason().orElseThrow(), prompt.size(), resumed.size(), reply.length());
    }

    private void relay(int promptTokens, int prefilledTokens, int renewAt) {
        call.send(ThinkResponse.newBuilder()
                .setLeased(
                        PromptLeased.newBuilder().setPromptTokens(promptTokens).setRenewAtTokens(renewAt))
                .build());
        Optional<ThinkStep> step = outbox.take()
                .map(first -> first.toBuilder()
                        .setCachedTokens(cached(promptTokens, prefilledTokens))
                        .build());
        for (; step.isPresent(); step = outbox.take()) {
            call.send(ThinkResponse.newBuilder().setStep(step.get()).build());
        }
    }

    private int cached(int promptTokens, int prefilledTokens) {
        return Math.clamp(prefilledTokens - (long) outbox.computedCells(), 0, promptTokens);
    }

    private ThinkFinish finish(FinishReason reason, int promptTokens, int prefilledTokens, int completionTokens) {
        Usage.Builder usage = Usage.newBuilder()
                .setPromptTokens(promptTokens)
                .setCachedTokens(cached(promptTokens, prefilledTokens))
                .setCompletionTokens(completionTokens);
        return ThinkFinish.newBuilder().setFinishReason(reason).setUsage(usage).build();
    }
}
