package dev.segue.text.batch;

import static dev.segue.text.batch.Scheduler.Kind.DECODE;
import static dev.segue.text.batch.Scheduler.Kind.PROMPT;
import static dev.segue.text.batch.Scheduler.Kind.ROWS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.text.batch.Scheduler.Demand;
import dev.segue.text.batch.Scheduler.Kind;
import dev.segue.text.batch.Scheduler.Moment;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class SchedulerTest {
    private static final long MS = 1_000_000;
    private static final Moment NOW = new Moment(0, 5 * MS, false);

    @Test
    void aPromptAloneTakesWholeSteps() {
        assertThat(step(64, NOW, List.of(due("p", PROMPT, 500, 0)))).isEqualTo("p64");
    }

    @Test
    void everyGeneratingSequenceJoinsTheEarliestPrompt() {
        var demands = List.of(
                due("late", PROMPT, 10, 900),
                due("a", DECODE, 1, 5000),
                due("b", DECODE, 1, 4000),
                due("p", PROMPT, 10, 50));

        assertThat(step(64, NOW, demands)).isEqualTo("b1 a1 p10 late4");
    }

    @Test
    void whereAStepsSizeCostsLittleItTakesEveryPromptThatIsDueSoon() {
        var demands = List.of(
                due("a", DECODE, 1, 0),
                due("p", PROMPT, 30, 1),
                due("ahead", PROMPT, 30, 30_000),
                due("q", PROMPT, 30, 2),
                due("r", PROMPT, 600, 3));

        assertThat(new Scheduler(512, 512).choose(demands, NOW))
                .extracting(share -> share.sequence() + share.cells())
                .containsExactly("a1", "p30", "q30", "r451");
    }

    @Test
    void aBidirectionalViewIsComputedWholeAndAlone() {
        var demands = List.of(due("image", Kind.BLOCK, 256, 0), due("a", DECODE, 1, 0), due("p", PROMPT, 5, 9));

        assertThat(step(64, NOW, demands)).isEqualTo("image256");
        assertThat(step(64, new Moment(0, 5 * MS, true), demands)).isEqualTo("a1");
    }

    @Test
    void theNearestDeadlineSizesThePrefill() {
        Demand<String> prompt = due("p", PROMPT, 500, 0);

        assertThat(step(64, NOW, List.of(prompt, due("a", DECODE, 1, 9000)))).isEqualTo("a1 p63");
        assertThat(step(64, NOW, List.of(prompt, due("a", DECODE, 1, 205)))).isEqualTo("a1 p40");
        assertThat(step(64, NOW, List.of(prompt, due("a", DECODE, 1, -100)))).isEqualTo("a1 p16");
    }

    @Test
    void backgroundWorkTakesShortStepsAndOnlySpareTime() {
        Demand<String> ahead = due("p", PROMPT, 500, 30_000);

        assertThat(step(64, NOW, List.of(ahead))).isEqualTo("p16");
        assertThat(step(64, NOW, List.of(ahead, due("a", DECODE, 1, 0)))).isEqualTo("a1");
        assertThat(step(64, NOW, List.of(ahead, due("a", DECODE, 1, 2000)))).isEqualTo("a1 p16");
    }

    @Test
    void embeddingsAlternateWithUrgentTokens() {
        var demands = List.of(due("image", ROWS, 64, 0), due("a", DECODE, 1, 0));

        assertThat(step(64, NOW, demands)).isEqualTo("image16");
        assertThat(step(64, new Moment(0, 5 * MS, true), demands)).isEqualTo("a1");
    }

    @Test
    void aLongPromptThatIsLateDoesNotBlockANewOne() {
        var served = new Demand<>("long", PROMPT, 5000, -9000 * MS, -1 * MS, true);
        var waiting = new Demand<>("short", PROMPT, 12, 0, -200 * MS, false);

        assertThat(step(64, NOW, List.of(served, waiting))).isEqualTo("short12 long4");
    }

    @Test
    void aStepTooSmallForAllServesWhoseTurnItIs() {
        Demand<String> a = due("a", DECODE, 1, 20);
        Demand<String> b = due("b", DECODE, 1, 10);

        assertThat(step(1, NOW, List.of(a, b, due("p", PROMPT, 9, 30)))).isEqualTo("b1");
        assertThat(step(2, NOW, List.of(a, b, due("p", PROMPT, 9, 5)))).isEqualTo("b1 p1");
    }

    private static Demand<String> due(String name, Kind kind, int cells, long dueInMs) {
        return new Demand<>(name, kind, cells, dueInMs * MS, 0, false);
    }

    private static String step(int maxCells, Moment moment, List<Demand<String>> demands) {
        return new Scheduler(maxCells, 16)
                .choose(demands, moment).stream()
                        .map(share -> share.sequence() + share.cells())
                        .collect(Collectors.joining(" "));
    }
}
