package dev.segue.text.batch;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Chooses the next step, as a pure function. Every sequence that is generating joins it, since its token costs little
 * beside the others'. The prompt that is due first rides along, with as many cells as those sequences can wait for, and
 * later prompts fill whatever room costs next to nothing.
 *
 * @param maxCells the most in one step
 * @param cheapCells how many take little longer than one does, since the step is bound by reading the weights
 */
record Scheduler(int maxCells, int cheapCells) {
    /** What a sequence needs next. */
    enum Kind {
        /** Its one newest token. */
        DECODE,
        /** Part of its prompt, in any company. */
        PROMPT,
        /** Rows of views, on an engine that cannot mix them with tokens. */
        ROWS,
        /** A bidirectional view, which is computed whole and alone. */
        BLOCK;

        boolean runsAlone() {
            return this == ROWS || this == BLOCK;
        }
    }

    /**
     * @param cells how many of that kind in a row
     * @param waitingSinceNanos when it was last served, or else when it asked
     * @param started whether its prompt has had a step
     */
    record Demand<S>(S sequence, Kind kind, int cells, long dueNanos, long waitingSinceNanos, boolean started) {}

    record Share<S>(S sequence, Kind kind, int cells) {}

    /** @param afterLoneStep whether the last step was one that no token could join */
    record Moment(long nowNanos, long nanosPerCell, boolean afterLoneStep) {}

    /** A prompt that is due later than this is background work: it takes short steps, and only spare time. */
    private static final long SOON_NANOS = Duration.ofSeconds(1).toNanos();

    /** Empty only if there is no demand. Alone, a prompt is cut the same way whatever the clock says. */
    <S> List<Share<S>> choose(List<Demand<S>> demands, Moment moment) {
        List<Demand<S>> byTurn = new ArrayList<>(demands);
        byTurn.sort(Comparator.comparingLong(demand -> turn(demand, moment.nowNanos())));
        List<Demand<S>> decoding = new ArrayList<>();
        List<Demand<S>> prompts = new ArrayList<>();
        byTurn.forEach(demand -> (demand.kind() == Kind.DECODE ? decoding : prompts).add(demand));

        int prefill = prompts.isEmpty() ? 0 : prefillCells(prompts.getFirst(), decoding, moment);
        if (prefill > 0 && prompts.getFirst().kind().runsAlone()) {
            return List.of(share(prompts.getFirst(), prefill));
        }
        // If a step is too small for them all, whoever's turn it is goes first.
        if (prefill > 0 && decoding.size() + prefill > maxCells) {
            prefill = Math.max(maxCells - decoding.size(), byTurn.getFirst().kind() == Kind.DECODE ? 0 : 1);
        }
        List<Share<S>> step = new ArrayList<>();
        for (Demand<S> demand : decoding.subList(0, Math.min(decoding.size(), maxCells - prefill))) {
            step.add(share(demand, 1));
        }
        if (prefill > 0) {
            int room = Math.min(cheapCells, maxCells) - step.size() - prefill;
            step.add(share(prompts.getFirst(), prefill));
            for (Demand<S> next : prompts.subList(1, prompts.size())) {
                if (room > 0 && next.kind() == Kind.PROMPT && isSoon(next, moment)) {
                    step.add(share(next, Math.min(room, next.cells())));
                    room -= next.cells();
                }
            }
        }
        return List.copyOf(step);
    }

    /** Earliest deadline first; but those that are late already take turns, or a long prompt would block short ones. */
    private static long turn(Demand<?> demand, long nowNanos) {
        long dueIn = demand.dueNanos() - nowNanos;
        long waited = nowNanos - demand.waitingSinceNanos();
        if (dueIn > 0) {
            return dueIn;
        }
        return demand.started() ? -waited : Math.min(dueIn, -waited);
    }

    private int prefillCells(Demand<?> prompt, List<? extends Demand<?>> decoding, Moment moment) {
        boolean soon = isSoon(prompt, moment);
        long budget = soon ? maxCells : cheapCells;
        if (!decoding.isEmpty()) {
            long slackNanos = decoding.stream()
                    .mapToLong(demand -> demand.dueNanos() - moment.nowNanos())
                    .min()
                    .orElseThrow();
            long spare = slackNanos / moment.nanosPerCell() - decoding.size();
            boolean starves = prompt.kind().runsAlone() && moment.afterLoneStep();
            if (spare < (prompt.kind() == Kind.BLOCK ? prompt.cells() : cheapCells) && (!soon || starves)) {
                return 0;
            }
            budget = Math.min(budget, Math.max(spare, cheapCells));
        }
        if (prompt.kind() == Kind.BLOCK) {
            return prompt.cells();
        }
        // A small remainder is cheaper now than as a step of its own.
        return (int) Math.min(maxCells, prompt.cells() <= budget + cheapCells / 2 ? prompt.cells() : budget);
    }

    private static boolean isSoon(Demand<?> prompt, Moment moment) {
        return prompt.dueNanos() - moment.nowNanos() < SOON_NANOS;
    }

    private static <S> Share<S> share(Demand<S> demand, int cells) {
        return new Share<>(demand.sequence(), demand.kind(), cells);
    }
}
