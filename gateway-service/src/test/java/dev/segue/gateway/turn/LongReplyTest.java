package dev.segue.gateway.turn;

import static dev.segue.gateway.testing.Requests.ask;
import static dev.segue.gateway.testing.Requests.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.gateway.testing.ClockedPipeline;
import dev.segue.gateway.testing.FakeThinker;
import dev.segue.v1.End;
import dev.segue.v1.ThinkStart;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LongReplyTest {
    @Test
    void aSessionsReplyRenewsItsLeaseAndLosesNoWord() {
        String words = IntStream.range(0, 2 * FakeThinker.STRETCH + 5)
                .mapToObj(Integer::toString)
                .collect(Collectors.joining(" "));
        try (var mesh = new ClockedPipeline()) {
            End end = mesh.pipeline
                    .start(ask(text(words)).build(), TurnOptions.WHOLE.from(new TurnOptions.Origin("session", 1)))
                    .whole()
                    .getEnd();

            assertThat(end.getText()).isEqualTo(words);
            assertThat(mesh.stages.thinker.starts())
                    .map(ThinkStart::getResumeTokenIdsCount)
                    .containsExactly(0, FakeThinker.STRETCH, 2 * FakeThinker.STRETCH);
        }
    }
}
