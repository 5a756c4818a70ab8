package dev.segue.gateway.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.segue.deployment.config.KeysFile;
import dev.segue.gateway.access.Team;
import dev.segue.gateway.turn.ReplyStream;
import dev.segue.gateway.turn.Switchboard;
import dev.segue.operations.Secret;
import dev.segue.proto.SegueException;
import dev.segue.v1.FailureCode;
import dev.segue.v1.GenerateResponse;
import dev.segue.v1.GetStatusResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Ways to read a pipeline and to check it. */
public final class Pipelines {
    public static final Team OPERATOR = Team.operator(new Secret(""));

    private Pipelines() {}

    /** With no limits of its own. */
    public static Team team(String name) {
        return new Team(new KeysFile.Grant(name, Set.of(), Integer.MAX_VALUE, Integer.MAX_VALUE), new Secret(name));
    }

    /** Reads to the terminal event, and closes the reply. */
    public static List<GenerateResponse> rest(ReplyStream reply) {
        try (reply) {
            List<GenerateResponse> events = new ArrayList<>();
            do {
                events.add(reply.next());
            } while (!events.getLast().hasEnd());
            return events;
        }
    }

    public static void awaitStatus(Switchboard switchboard, Predicate<GetStatusResponse> condition) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofMinutes(1))
                .until(() -> switchboard.status(OPERATOR), condition);
    }

    public static boolean allReady(GetStatusResponse status) {
        return status.getStagesCount() > 0
                && status.getStagesList().stream()
                        .allMatch(replica -> replica.getState().equals("ready"));
    }

    public static boolean holdsNothing(GetStatusResponse status) {
        return status.getRequests() == 0
                && status.getStagesList().stream()
                        .allMatch(replica -> replica.getActive() == 0
                                && replica.getQueued() == 0
                                && replica.getLeasedMap().values().stream().allMatch(held -> held == 0));
    }

    public static void assertHoldsNothing(Switchboard switchboard) {
        assertThat(switchboard.status(OPERATOR)).matches(Pipelines::holdsNothing, "no request, call or lease is left");
    }

    public static void assertRefused(ThrowingCallable call, FailureCode code, String... words) {
        assertThatThrownBy(call)
                .hasMessageContainingAll(words)
                .isInstanceOfSatisfying(
                        SegueException.class, e -> assertThat(e.code()).isEqualTo(code));
    }
}
