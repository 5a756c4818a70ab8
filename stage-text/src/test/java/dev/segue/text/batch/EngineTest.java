package dev.segue.text.batch;

import static dev.segue.text.batch.ScriptedClient.prompt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.text.TestEngine;
import dev.segue.text.TestModels;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("models")
@ParameterizedClass
@EnumSource
record EngineTest(TestEngine library) {
    /** Where cells stand changes the order of sums, and with it logits by a few hundredths of their spread. */
    private static final double SAME_HISTORY = 0.99;

    private Engine engine(int cells, int maxStep, long cacheBytes, IntSupplier threads) {
        EngineContext context = library.context(TestModels.file(TestModels.TEXT), cells, maxStep, 8);
        return new Engine(context, Engine.Settings.forCpu(maxStep, cacheBytes), threads);
    }

    private Engine engine(int cells, int maxStep, long cacheBytes) {
        return engine(cells, maxStep, cacheBytes, () -> TestModels.THREADS);
    }

    @ParameterizedTest(name = "sharing the step: {0}")
    @ValueSource(booleans = {false, true})
    void stoppingAPrefillLeavesABystandersLogitsIdentical(boolean sharesTheStep) {
        List<float[]> undisturbed;
        try (Engine engine = engine(512, 256, 0)) {
            undisturbed = new ScriptedClient(engine, prompt(1, 20), 6).finish().logits;
        }
        // The engine asks for its threads as each step begins.
        Semaphore steps = new Semaphore(0);
        try (Engine engine = engine(512, 256, 0, () -> {
            steps.release();
            return TestModels.THREADS;
        })) {
            ScriptedClient bystander =
                    new ScriptedClient(engine, prompt(1, 20), 6).allow(3).awaitTokens(3);
            bystander.dueInNanos = Long.MAX_VALUE / 4;
            steps.drainPermits();
            ScriptedClient aborted;
            synchronized (engine) {
                aborted = new ScriptedClient(engine, prompt(2, 255), 1).allow(1);
                bystander.allow(sharesTheStep ? 6 : 3);
            }
            steps.acquireUninterruptibly();
            aborted.close();

            assertThat(aborted.computedCells).as("the step was cut short").isZero();
            assertThat(bystander.finish().logits).containsExactlyElementsOf(undisturbed);
        }
    }

    @Test
    void aParkedPrefixComesBackExactly() {
        try (Engine engine = engine(256, 64, 8 << 20)) {
            new ScriptedClient(engine, prompt(1, 40), 1).finish();
            ScriptedClient fromPool = new ScriptedClient(engine, prompt(1, 40), 3).finish();
            new ScriptedClient(engine, prompt(2, 30), 1).finish();
            ScriptedClient fromParking = new ScriptedClient(engine, prompt(1, 40), 3).finish();

            assertThat(List.of(fromPool.computedCells, fromParking.computedCells))
                    .containsOnly(1);
            assertThat(fromParking.logits).containsExactlyElementsOf(fromPool.logits);
        }
    }

    @Test
    void theCacheKeepsToItsBound() {
        // A cell of this model takes 23 KB, so this holds one of these prompts and not two.
        try (Engine engine = engine(256, 64, 1 << 20)) {
            for (int seed = 1; seed <= 3; seed++) {
                new ScriptedClient(engine, prompt(seed, 30), 1).finish();
            }

            assertThat(new ScriptedClient(engine, prompt(1, 30), 1).finish().computedCells)
                    .isEqualTo(30);
        }
    }

    @Test
    void guessesAtOneTurnPushEachOtherOutOfTheCacheAndNoOtherConversation() {
        // This holds three of these prompts.
        try (Engine engine = engine(256, 64, 5 << 19)) {
            new ScriptedClient(engine, prompt(1, 30), 1).finish();
            for (int guess = 0; guess < 6; guess++) {
                new ScriptedClient(engine, prompt(2, 28).followedBy(List.of(400 + guess, 500)), 1).finish();
            }

            assertThat(new ScriptedClient(engine, prompt(1, 30), 1).finish().computedCells)
                    .isOne();
        }
    }

    @Test
    void aPoolThatIsLeasedToTheLastCellServesInterleavedSequences() {
        int promptSize = 14;
        int length = 18;
        float[][] alone = new float[2][];
        try (Engine engine = engine(64, 16, 0)) {
            for (int seed = 0; seed < alone.length; seed++) {
                alone[seed] = new ScriptedClient(engine, prompt(seed, promptSize), length)
                        .finish()
                        .logits
                        .getLast();
            }
        }
        try (Engine engine = engine(4 * (promptSize + length), 16, 2 << 20)) {
            Deque<ScriptedClient> live = new ArrayDeque<>();
            for (int arrival = 0; arrival < 12; arrival++) {
                if (live.size() == 4) {
                    // The oldest leaves single holes between the cells of three that are nearly at their caps.
                    ScriptedClient oldest = live.remove().finish();
                    int seed = (arrival - 4) % 3;
                    if (seed < alone.length) {
                        assertThat(correlation(oldest.logits.getLast(), alone[seed]))
                                .isGreaterThan(SAME_HISTORY);
                    }
                }
                int seed = arrival % 3 < alone.length ? arrival % 3 : arrival;
                ScriptedClient client = new ScriptedClient(engine, prompt(seed, promptSize), length);
                live.add(client.allow(length - 1));
                if (arrival % 2 == 1 && arrival > 1) {
                    client.awaitTokens(length - 1);
                }
            }
            live.forEach(ScriptedClient::finish);
        }
        assertThat(correlation(alone[0], alone[1])).as("another history shows").isLessThan(SAME_HISTORY);
    }

    static double correlation(float[] one, float[] other) {
        double[] sums = new double[5];
        for (int i = 0; i < one.length; i++) {
            sums[0] += one[i];
            sums[1] += other[i];
            sums[2] += one[i] * one[i];
            sums[3] += other[i] * other[i];
            sums[4] += one[i] * other[i];
        }
        int n = one.length;
        return (n * sums[4] - sums[0] * sums[1])
                / Math.sqrt((n * sums[2] - sums[0] * sums[0]) * (n * sums[3] - sums[1] * sums[1]));
    }
}
