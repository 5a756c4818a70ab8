package dev.segue.text.builtin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.v1.ThinkStart;
import java.util.Collections;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestLimitsTest {
    @ParameterizedTest
    @CsvSource({
        "false, 100, 0, 512, 0",
        "true, 100, 0, 512, 384",
        "true, 100, 384, 896, 768",
        "true, 100, 768, 1000, 0",
        "true, 1400, 384, 600, 0"
    })
    void aReplyThatRunsUntilTheLimitIsLeasedAStretchAtATime(
            boolean untilLimit, int prompt, int written, int cap, int renewAt) {
        var limits = new RequestLimits(2000, 1000, 1);
        ThinkStart start = ThinkStart.newBuilder()
                .setUntilLimit(untilLimit)
                .addAllResumeTokenIds(Collections.nCopies(written, 1))
                .build();

        assertThat(limits.stretch(start, prompt)).isEqualTo(cap);
        assertThat(limits.renewAt(start, prompt, cap)).isEqualTo(renewAt);
    }
}
