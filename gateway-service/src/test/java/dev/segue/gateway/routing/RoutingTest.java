package dev.segue.gateway.routing;

import static dev.segue.gateway.testing.Pipelines.assertRefused;
import static dev.segue.gateway.testing.Pipelines.awaitStatus;
import static dev.segue.gateway.testing.Requests.ask;
import static dev.segue.gateway.testing.Requests.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.deployment.StageRole;
import dev.segue.gateway.testing.ClockedPipeline;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.Pipelines;
import dev.segue.proto.SegueException;
import dev.segue.v1.FailureCode;
import dev.segue.v1.ReplicaStatus;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RoutingTest {
    private static final ReplicaWish ANY = new ReplicaWish("", OptionalInt.empty(), true, Set.of(), _ -> true);
    private static final ReplicaWish WARM = new ReplicaWish("", OptionalInt.of(7), true, Set.of(), _ -> true);

    @AutoClose
    private final ClockedPipeline mesh = new ClockedPipeline(
            FakeStages.YAML
                    .replaceAll(".*onnx.*\n", "")
                    .replace("text.v1,", "text.v1, max_num_seqs: 2, max_queue_length: 1,"),
            2);

    private final StagePool pool =
            mesh.fleet.pool(mesh.pipeline.stage(StageRole.THINKER).orElseThrow().stageId());

    @Test
    void workGoesToTheLeastLoadedUntilAllAreFull() {
        List<String> chosen =
                Stream.generate(() -> pool.take(ANY).address()).limit(6).toList();

        assertThat(chosen.subList(0, 2)).doesNotHaveDuplicates();
        assertThat(chosen.subList(2, 4)).isEqualTo(chosen.subList(0, 2)).isEqualTo(chosen.subList(4, 6));
        assertRefused(() -> pool.take(ANY), FailureCode.FAILURE_CODE_FULL, "thinker");
    }

    @Test
    void theReplicaThatHoldsAPrefixIsPreferredWhileItHasAFreeSlot() {
        String warm = pool.take(WARM).address();

        assertThat(pool.take(WARM).address()).isEqualTo(warm);
        assertThat(pool.take(WARM).address()).isNotEqualTo(warm);
    }

    @Test
    void aReplicaThatSaysItIsFullIsSkipped() {
        mesh.stages.thinker.holdAfter(0).fail(SegueException.full("context_tokens", "No room."));

        assertThat(mesh.start(ask(text("one"))).whole().getEnd().getText()).isEqualTo("one");
        assertThat(mesh.switchboard.status(Pipelines.OPERATOR).getStagesList())
                .extracting(ReplicaStatus::getServed)
                .containsExactly(1L, 1L);
    }

    @Test
    void onlyFailuresOpenAReplicasBreaker() {
        Place first = pool.take(ANY);
        ReplicaWish notTheOther = ANY.avoiding(Set.of(pool.take(ANY).address()));
        first.release(Place.Outcome.NEUTRAL);
        for (int i = 0; i < 20; i++) {
            pool.take(notTheOther).release(Place.Outcome.NEUTRAL);
        }
        for (int i = 0; i < 5; i++) {
            pool.take(notTheOther).release(Place.Outcome.FAILED);
        }

        assertThat(pool.tryTake(notTheOther)).isEmpty();
        assertThat(mesh.switchboard.status(Pipelines.OPERATOR).getStagesList())
                .extracting(ReplicaStatus::getReason)
                .contains("its circuit breaker is open");

        // Half open, it has two trial permits. Cancelled trials give theirs back, so many more than two get through.
        for (int i = 0; i < 10; i++) {
            pool.await(notTheOther, () -> false).release(Place.Outcome.NEUTRAL);
        }
    }

    @Test
    void aDrainingReplicaGetsNoNewWork() {
        var draining = mesh.stages.replicas(StageRole.THINKER).getFirst();

        draining.host().drain(Duration.ZERO);

        awaitStatus(mesh.switchboard, status -> !Pipelines.allReady(status));
        assertThat(mesh.switchboard.unready()).isEmpty();
        for (int i = 0; i < 3; i++) {
            assertThat(pool.take(ANY).address()).doesNotEndWith(":" + draining.port());
        }
    }

    @Test
    void aNameStandsForItsAddressesOfOneKindAndForNoneIfUnknown() {
        Endpoints endpoints = name -> switch (name) {
            case "both" ->
                new InetAddress[] {
                    InetAddress.ofLiteral("127.0.0.2"), InetAddress.ofLiteral("::1"), InetAddress.ofLiteral("127.0.0.3")
                };
            case "six" -> new InetAddress[] {InetAddress.ofLiteral("::1")};
            default -> throw new UnknownHostException(name);
        };

        assertThat(endpoints.resolve(List.of("dns:///both:1", "dns:///six:2", "dns:///none:3", "plain:4")))
                .containsExactly("127.0.0.2:1", "127.0.0.3:1", "[0:0:0:0:0:0:0:1]:2", "plain:4");
    }
}
