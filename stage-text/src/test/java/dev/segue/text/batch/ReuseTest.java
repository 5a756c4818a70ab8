package dev.segue.text.batch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.text.TestEngine;
import dev.segue.text.TestModels;
import dev.segue.text.prompt.Prompt;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whatever a pool keeps, shares and parks, each prompt gets the logits that it would get alone. */
@Tag("models")
class ReuseTest {
    private static final int CELLS = 512;
    private static final int STEP = 32;
    private static final int REPLY = 4;
    private static final int TALKS = 3;

    /** For each talk and the one that is dropped: its live sequence, and a snapshot and an ending of its last two turns. */
    private static final int SEQUENCES = 5 * (TALKS + 1);

    @ParameterizedTest(name = "{0}, with a GPU's settings: {1}")
    @CsvSource({"qwen3,false", "qwen3,true", "qwen35,false", "qwen35,true", "gemma3,false", "gemma3,true"})
    void conversationsThatGrowAndAreEdited(String family, boolean asOnGpu) {
        Path model = TestModels.random(family);
        Engine.Settings settings =
                asOnGpu ? Engine.Settings.forGpu(STEP, CELLS, 2) : Engine.Settings.forCpu(STEP, 8 << 20);
        SplittableRandom random = new SplittableRandom(7);
        List<List<Integer>> talks = new ArrayList<>(Collections.nCopies(TALKS, words(random, 20)));
        int cells = 0;
        int computed = 0;

        try (Engine shared = engine(model, settings)) {
            for (int round = 0; round < 8; round++) {
                talks.replaceAll(talk -> next(talk, random));
                List<Prompt> prompts = talks.stream().map(ReuseTest::prompt).toList();
                ScriptedClient dropped = new ScriptedClient(shared, prompt(words(random, 60)), REPLY).allow(1);
                List<ScriptedClient> clients = prompts.stream()
                        .map(prompt -> new ScriptedClient(shared, prompt, REPLY).allow(1))
                        .toList();
                dropped.close();
                for (int talk = 0; talk < TALKS; talk++) {
                    ScriptedClient client = clients.get(talk).finish();
                    assertThat(EngineTest.correlation(client.logits.getLast(), alone(model, prompts.get(talk))))
                            .as("round %d, talk %d", round, talk)
                            .isGreaterThan(0.9999);
                    cells += prompts.get(talk).size();
                    computed += client.computedCells;
                }
            }
        }

        assertThat(computed).as("history is reused").isLessThan(cells * 2 / 3);
    }

    /** Mostly one more turn, and sometimes another ending. */
    private static List<Integer> next(List<Integer> talk, SplittableRandom random) {
        int kept = random.nextInt(4) == 0 ? random.nextInt(talk.size()) : talk.size();
        return Stream.concat(talk.stream().limit(kept), words(random, random.nextInt(3, 12)).stream())
                .toList();
    }

    /** It ends with a request for a reply, which the next turn's history leaves out. */
    private static Prompt prompt(List<Integer> talk) {
        Prompt whole = Prompt.EMPTY.followedBy(talk).followedBy(List.of(11, 12));
        return new Prompt(whole.cells(), Map.of(), List.of(talk.size()), whole.nextPosition(), false);
    }

    private static List<Integer> words(SplittableRandom random, int count) {
        return random.ints(count, 20, 250).boxed().toList();
    }

    private static float[] alone(Path model, Prompt prompt) {
        try (Engine engine = engine(model, Engine.Settings.forCpu(STEP, 0))) {
            return new ScriptedClient(engine, prompt, REPLY).finish().logits.getLast();
        }
    }

    private static Engine engine(Path model, Engine.Settings settings) {
        return new Engine(TestEngine.CURRENT.context(model, CELLS, STEP, SEQUENCES), settings, () -> 1);
    }
}
