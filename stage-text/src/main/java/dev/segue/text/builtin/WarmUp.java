package dev.segue.text.builtin;

import dev.segue.llama.Logits;
import dev.segue.text.batch.Client;
import dev.segue.text.batch.Sequence;
import dev.segue.text.format.ReplyShape;
import dev.segue.text.prompt.Openings;
import dev.segue.text.prompt.Prompt;
import dev.segue.text.reply.ReplyWriter;
import dev.segue.v1.Sampling;
import dev.segue.v1.ThinkStart;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Writes replies before the stage is ready, so that the first request finds the code linked and the weights paged in.
 */
final class WarmUp implements Client {
    private static final int GREETING_TOKENS = 2;

    private static final int CROWD_TOKENS = 48;

    /** Enough steps for the loop's code to be compiled. */
    private static final int LONE_TOKENS = 200;

    private final ReplyWriter reply;
    private final CompletableFuture<Boolean> done = new CompletableFuture<>();

    private WarmUp(Thinker thinker, int tokens) {
        ThinkStart start = ThinkStart.newBuilder()
                .setSampling(Sampling.newBuilder().setSeed(0).setIgnoreEos(true))
                .build();
        ReplyWriter.Outset outset =
                new ReplyWriter.Outset(tokens, thinker.prompter().reasoning(), false);
        reply = new ReplyWriter(
                start,
                outset,
                thinker.model().vocabulary(),
                ReplyShape.of(start.getFormat()).newParser(),
                null);
    }

    /**
     * Runs steps of every size, as many replies end one after another. A GPU loads a kernel when it is first used and
     * grows its scratch memory to the largest step, so afterwards no request waits for either, and its memory can be measured.
     */
    static void crowd(Thinker thinker, int slots, int maxStepCells) {
        int room = thinker.limits().sequenceTokens();
        answer(thinker, List.of(nonsense(thinker, 0, Math.min(2 * maxStepCells, room - 1))), _ -> 1);
        answer(thinker, List.of(nonsense(thinker, 0, 1)), _ -> Math.min(LONE_TOKENS, room - 1));
        int replies = Math.min(slots, room / (2 * CROWD_TOKENS));
        answer(
                thinker,
                IntStream.range(0, replies)
                        .mapToObj(seed -> nonsense(thinker, seed + 1, 4))
                        .toList(),
                index -> 1 + CROWD_TOKENS / (1 + index / 4) + CROWD_TOKENS / 2 / (1 + index));
    }

    /** Also leaves the template's opening, and the instructions, in the cache. */
    static void greet(Thinker thinker, String instructions) {
        Openings.greeting(thinker.prompter(), instructions)
                .filter(prompt -> prompt.size() > 0
                        && prompt.size() + GREETING_TOKENS <= thinker.limits().sequenceTokens())
                .ifPresent(prompt -> answer(thinker, List.of(prompt), _ -> GREETING_TOKENS));
    }

    private static Prompt nonsense(Thinker thinker, int seed, int tokens) {
        return Prompt.EMPTY.followedBy(new SplittableRandom(seed)
                .ints(tokens, 0, thinker.model().vocabulary().size())
                .boxed()
                .toList());
    }

    private static void answer(Thinker thinker, List<Prompt> prompts, IntUnaryOperator tokensByIndex) {
        List<WarmUp> clients = new ArrayList<>();
        List<Sequence> sequences = new ArrayList<>();
        try {
            for (int index = 0; index < prompts.size(); index++) {
                clients.add(new WarmUp(thinker, tokensByIndex.applyAsInt(index)));
                sequences.add(thinker.engine().open(clients.getLast()));
            }
            for (int index = 0; index < prompts.size(); index++) {
                sequences.get(index).give(prompts.get(index), Sequence.Purpose.REPLY);
            }
            clients.forEach(client -> client.done.join());
        } finally {
            sequences.forEach(Sequence::close);
        }
    }

    @Override
    public boolean wantsWork() {
        return true;
    }

    @Override
    public long dueNanos() {
        return System.nanoTime();
    }

    @Override
    public void spent(long queueNanos, long computeNanos) {}

    @Override
    public void prefilled(int computedCells) {}

    @Override
    public OptionalInt next(Logits logits) {
        int token = reply.write(logits).getTokenIds(0);
        if (reply.finishReason().isEmpty()) {
            return OptionalInt.of(token);
        }
        done.complete(true);
        return OptionalInt.empty();
    }

    @Override
    public void failed(Throwable cause) {
        done.completeExceptionally(cause);
    }
}
