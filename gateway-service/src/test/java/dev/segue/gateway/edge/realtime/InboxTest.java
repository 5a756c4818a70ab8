package dev.segue.gateway.edge.realtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.gateway.memory.Arrival;
import dev.segue.operations.memory.Allotment;
import dev.segue.proto.SegueException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

class InboxTest {
    private static final int LARGE = 1 << 20;

    private final Allotment memory = new Allotment("memory", 64 * LARGE, _ -> SegueException.unavailable("Full."));

    @AutoClose
    private final Arrival arrival = new Arrival(memory, "", 1);

    private final Inbox inbox = new Inbox(arrival);

    @ParameterizedTest
    @CsvSource({"0,129", "1300,12", "100000,1"})
    void aClientGetsOnlySoFarAheadOfTheReader(int messageBytes, int mostAhead) {
        AtomicInteger ahead = new AtomicInteger();
        List<Integer> leads = new ArrayList<>();
        Flux.range(0, 300)
                .doOnNext(_ -> ahead.incrementAndGet())
                .map(_ -> new byte[messageBytes])
                .subscribe(inbox);
        assertThat(ahead).hasValue(mostAhead);

        inbox.readAll(_ -> leads.add(ahead.decrementAndGet()));

        assertThat(leads).hasSize(300).allMatch(lead -> lead <= mostAhead);
    }

    @Test
    void aMessageStaysLeasedWhileItArrivesBehindAnother() {
        Sinks.Many<byte[]> client = Sinks.many().unicast().onBackpressureBuffer();
        client.asFlux().subscribe(inbox);
        arrival.add(10);
        client.tryEmitNext(new byte[10]).orThrow();
        arrival.add(LARGE);
        List<Long> leased = new ArrayList<>();

        inbox.readAll(message -> {
            leased.add(memory.leased());
            if (message.length < LARGE) {
                client.tryEmitNext(new byte[LARGE]).orThrow();
                client.tryEmitComplete().orThrow();
            }
        });

        assertThat(leased).hasSize(2).allMatch(bytes -> bytes > LARGE / 2);
        assertThat(memory.leased()).isZero();
    }
}
