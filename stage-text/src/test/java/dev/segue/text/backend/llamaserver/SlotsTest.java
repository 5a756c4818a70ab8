package dev.segue.text.backend.llamaserver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class SlotsTest {
    private final Slots slots = new Slots(3, 100);

    @Test
    void anExactFitIsLeasedAndNoMore() {
        try (var first = slots.take("", new int[0], 60);
                var _ = slots.take("", new int[0], 40)) {
            assertThatThrownBy(() -> slots.take("", new int[0], 1)).hasMessageContaining("0 of 100");
            assertThatThrownBy(() -> first.resize(61)).hasMessageContaining("60 of 100");
            assertThat(slots.leasedTokens()).isEqualTo(100);
        }
        assertThat(slots.leasedTokens()).isZero();
    }

    @Test
    void aConversationReturnsToItsSlotAndIsNotPushedOut() {
        int first = slotFor(1, 2, 3, 4);
        assertThat(slotFor(1, 9, 9, 9)).isNotEqualTo(first);
        assertThat(slotFor(1, 2, 3, 4, 5, 6)).isEqualTo(first);
    }

    private int slotFor(int... prompt) {
        try (Slots.Taken slot = slots.take("", prompt, 10)) {
            return slot.id();
        }
    }
}
