package dev.segue.text.batch;

import dev.segue.llama.Logits;
import dev.segue.text.batch.Scheduler.Share;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/** One pass through the model, for the shares that the scheduler chose. */
record Step(List<Share<Sequence>> shares) {
    /** How often a running step looks for an abort. Each look costs some tens of microseconds. */
    private static final long CHECK_NANOS = Duration.ofMillis(8).toNanos();

    /** An abort waits this long at most for a step that others share. A longer one is stopped, and run again for them. */
    private static final long PATIENCE_NANOS = Duration.ofMillis(40).toNanos();

    int cells() {
        int cells = 0;
        for (Share<Sequence> share : shares) {
            cells += share.cells();
        }
        return cells;
    }

    void run(EngineContext context, Pool pool, int threads, StepTimes times, Crew samplers) {
        List<EngineContext.Span> spans = new ArrayList<>(shares.size());
        for (Share<Sequence> share : shares) {
            spans.add(share.sequence().span(pool, share.cells()));
        }
        int checks = (int) (times.expectedNanos(cells()) / CHECK_NANOS);
        long startNanos = System.nanoTime();
        boolean finished =
                context.compute(spans, threads, checks, done -> shouldStop(done, System.nanoTime() - startNanos));
        long endNanos = System.nanoTime();
        if (finished) {
            times.record(cells(), endNanos - startNanos);
        }
        List<Choice> choices = new ArrayList<>(shares.size());
        for (int i = 0; i < shares.size(); i++) {
            Sequence sequence = shares.get(i).sequence();
            sequence.client.spent(Math.max(0, startNanos - sequence.waitingSinceNanos), endNanos - startNanos);
            sequence.waitingSinceNanos = endNanos;
            if (!finished) {
                sequence.rollBack(pool);
                continue;
            }
            sequence.advance(pool, shares.get(i).cells());
            if (spans.get(i).wantsLogits() && !sequence.closed) {
                choices.add(new Choice(sequence, context.logits(i)));
            }
        }
        samplers.runAll(choices);
        choices.forEach(choice -> choice.record(pool));
    }

    /** One sequence's next token: chosen on any thread, and then recorded on the engine's. */
    private static final class Choice implements Runnable {
        private final Sequence sequence;
        private final Logits logits;
        private OptionalInt token = OptionalInt.empty();

        Choice(Sequence sequence, Logits logits) {
            this.sequence = sequence;
            this.logits = logits;
        }

        @Override
        public void run() {
            try {
                token = sequence.client.next(logits);
            } catch (RuntimeException | Error e) {
                sequence.client.failed(e);
            }
        }

        void record(Pool pool) {
            if (token.isPresent()) {
                sequence.append(token.getAsInt());
            } else {
                sequence.end(pool);
            }
        }
    }

    private boolean shouldStop(double fractionDone, long elapsedNanos) {
        int closed = 0;
        for (Share<Sequence> share : shares) {
            closed += share.sequence().closed ? 1 : 0;
        }
        double remainingNanos = elapsedNanos * (1 - fractionDone) / fractionDone;
        return closed == shares.size() || (closed > 0 && remainingNanos > PATIENCE_NANOS);
    }
}
