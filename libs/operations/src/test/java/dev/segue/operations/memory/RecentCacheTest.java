package dev.segue.operations.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each value is its own size. */
class RecentCacheTest {
    private final RecentCache<Integer, Integer> cache = new RecentCache<>(1000, (_, bytes) -> bytes);

    @Test
    void newEntriesPushOutOnesThatWereReadOftenLongAgo() {
        IntStream.range(0, 100).forEach(key -> cache.put(key, 10));
        IntStream.range(0, 10).forEach(_ -> held(0, 100));

        IntStream.range(100, 150).forEach(key -> cache.put(key, 10));

        assertThat(held(100, 150)).hasSize(50);
        assertThat(held(0, 100)).hasSize(50);
    }

    @Test
    void aReadKeepsAnEntry() {
        IntStream.range(0, 4).forEach(key -> cache.put(key, 250));
        assertThat(cache.get(0)).contains(250);

        cache.put(4, 500);

        assertThat(held(0, 5)).containsExactly(0, 3, 4);
    }

    @Test
    void theEntryJustStoredIsThereAndTheBoundHolds() {
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 2000; round++) {
            int key = random.nextInt(50);
            int bytes = random.nextInt(1, 400);
            cache.put(key, bytes);

            assertThat(cache.get(key)).contains(bytes);
            assertThat(IntStream.range(0, 50)
                            .map(each -> cache.get(each).orElse(0))
                            .sum())
                    .isLessThanOrEqualTo(1000);
        }
    }

    @Test
    void anEntryThatCouldNeverFitPushesNothingOut() {
        cache.put(0, 1000);
        cache.put(1, 1001);

        assertThat(held(0, 2)).containsExactly(0);
    }

    private List<Integer> held(int from, int to) {
        return IntStream.range(from, to)
                .filter(key -> cache.get(key).isPresent())
                .boxed()
                .toList();
    }
}
