package dev.segue.operations.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.segue.proto.SegueException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AllotmentTest {
    private final Allotment allotment = new Allotment("the pool", 90, _ -> SegueException.full("pool", "No room."));

    @Test
    void aNamedKeyLeavesRoomForOthers() {
        IntStream.range(0, 6).forEach(_ -> allotment.open("shop").grow(10));

        assertThatThrownBy(() -> allotment.open("shop").grow(10)).hasMessageContainingAll("shop", "the pool");
        allotment.open("desk").grow(10);
        assertThat(allotment.leased()).isEqualTo(70);
    }

    @Test
    void theOperatorAndAKeysOnlyLeaseMayTakeAllOfIt() {
        try (Allotment.Lease whole = allotment.open("shop")) {
            whole.grow(90);
        }
        IntStream.range(0, 9).forEach(_ -> allotment.open("").grow(10));

        assertThatThrownBy(() -> allotment.open("").grow(1)).hasMessageContaining("No room.");
    }
}
