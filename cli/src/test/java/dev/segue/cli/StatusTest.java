package dev.segue.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.cli.Terminal.Result;
import dev.segue.v1.ExecutionPlan;
import dev.segue.v1.GetStatusResponse;
import dev.segue.v1.LeaseStatus;
import dev.segue.v1.LedgerStatus;
import dev.segue.v1.ReplicaStatus;
import io.grpc.Status;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class StatusTest {
    @AutoClose
    private final Terminal terminal = new Terminal();

    @BeforeEach
    void oneThinkerServesAndOneIsLost() {
        terminal.status = GetStatusResponse.newBuilder()
                .addPipelines("text")
                .setLedger(LedgerStatus.newBuilder()
                        .putCapacities("host_ram", 12L << 30)
                        .putReserved("host_ram", 8L << 30)
                        .addOwners(
                                LeaseStatus.newBuilder().setOwner("thinker-0").putDemands("host_ram", 4L << 30))
                        .addQuarantined(
                                LeaseStatus.newBuilder().setOwner("thinker-1").putDemands("host_ram", 4L << 30)))
                .addStages(ReplicaStatus.newBuilder()
                        .setRole("thinker")
                        .setState("ready")
                        .setPid(41)
                        .setAddress("host:1")
                        .setServed(7)
                        .setBusy(0.347)
                        .setExecutionPlan(ExecutionPlan.newBuilder()
                                .setModel("a/b")
                                .setObservedDevice("cpu")
                                .setPeakResidentBytes(900L << 20)))
                .addStages(ReplicaStatus.newBuilder()
                        .setRole("thinker")
                        .setReplica(1)
                        .setState("lost")
                        .setReason("frozen"))
                .build();
    }

    @Test
    void showsReplicasAndTheLedgerAsTables() {
        assertThat(terminal.run("status").out()).isEqualTo("""
                Pipeline text, 0 live requests

                STAGE  REPLICA    STATE  PID  ADDRESS  ACTIVE  QUEUED  BUSY  SERVED  PEAK     DEVICE  MODEL
                0      thinker-0  ready  41   host:1   0       0       35%   7       900 MiB  cpu     a/b
                0      thinker-1  lost   -    -        0       0       0%    0       -        -       -
                thinker-1: frozen

                POOL      CAPACITY   RESERVED  FREE
                host_ram  12.00 GiB  8.00 GiB  4.00 GiB

                OWNER      POOL      LEASED    STATE
                thinker-0  host_ram  4.00 GiB  held
                thinker-1  host_ram  4.00 GiB  quarantined
                """);
    }

    @Test
    void jsonHasNumbersAsNumbersAndKeepsZeros() {
        JsonNode json =
                JsonMapper.shared().readTree(terminal.run("status", "--json").out());

        assertThat(json.at("/requests").intValue()).isZero();
        assertThat(json.at("/ledger/capacities/host_ram").longValue()).isEqualTo(12L << 30);
        assertThat(json.at("/ledger/quarantined/0/owner").asString()).isEqualTo("thinker-1");
        assertThat(json.at("/stages/0/stage_id").intValue()).isZero();
        assertThat(json.at("/stages/0/execution_plan/observed_device").asString())
                .isEqualTo("cpu");
    }

    @Test
    void saysWhatToDoWhenItIsRefusedOrSomethingElseAnswers() {
        terminal.statusRefusal = Status.UNAUTHENTICATED.asRuntimeException();
        assertThat(terminal.run("status").err()).contains("Set SEGUE_API_KEY");

        terminal.statusRefusal = Status.UNIMPLEMENTED.asRuntimeException();
        Result result = terminal.run("status");
        assertThat(result.err()).contains("did not answer as a Segue gateway", "segue up");
        assertThat(result.status()).isEqualTo(3);
    }
}
