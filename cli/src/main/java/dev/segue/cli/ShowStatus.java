package dev.segue.cli;

import dev.segue.deployment.ByteSizes;
import dev.segue.proto.PlainJson;
import dev.segue.v1.ExecutionPlan;
import dev.segue.v1.GetStatusResponse;
import dev.segue.v1.LeaseStatus;
import dev.segue.v1.LedgerStatus;
import dev.segue.v1.ReplicaStatus;
import java.io.PrintWriter;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "status", description = "Show a running mesh's replicas and memory ledger.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ShowStatus implements Callable<Integer> {
    @ParentCommand
    private Segue segue;

    @Option(names = "--json", description = "Print what GET /segue/status gives.")
    private boolean json;

    @Mixin
    private ServerOptions server;

    @Override
    public Integer call() {
        GetStatusResponse status = server.status(segue);
        PrintWriter out = segue.out;
        if (json) {
            out.println(Printable.json(PlainJson.ALL_FIELDS.of(status)));
            return ExitCode.OK;
        }
        out.println((status.getPipelinesCount() == 1 ? "Pipeline " : "Pipelines ")
                + Printable.line(String.join(" and ", status.getPipelinesList())) + ", " + status.getRequests()
                + " live request" + (status.getRequests() == 1 ? "" : "s") + "\n");
        printReplicas(status.getStagesList(), out);
        LedgerStatus ledger = status.getLedger();
        if (ledger.getCapacitiesMap().values().stream().anyMatch(bytes -> bytes > 0)) {
            out.println();
            PlanReport.pools(ledger.getCapacitiesMap(), ledger.getReservedMap()).print(out);
            out.println();
            Table leases = new Table("OWNER", "POOL", "LEASED", "STATE");
            addLeases(leases, ledger.getOwnersList(), "held");
            addLeases(leases, ledger.getQuarantinedList(), "quarantined");
            leases.print(out);
        }
        return ExitCode.OK;
    }

    private static void printReplicas(List<ReplicaStatus> replicas, PrintWriter out) {
        Table table = new Table(
                "STAGE", "REPLICA", "STATE", "PID", "ADDRESS", "ACTIVE", "QUEUED", "BUSY", "SERVED", "PEAK", "DEVICE",
                "MODEL");
        for (ReplicaStatus replica : replicas) {
            ExecutionPlan plan = replica.getExecutionPlan();
            table.row(
                    replica.getStageId(),
                    name(replica),
                    replica.getState(),
                    replica.getPid() == 0 ? "-" : replica.getPid(),
                    orDash(replica.getAddress()),
                    replica.getActive(),
                    replica.getQueued(),
                    Math.round(100 * replica.getBusy()) + "%",
                    replica.getServed(),
                    plan.getPeakResidentBytes() == 0 ? "-" : ByteSizes.format(plan.getPeakResidentBytes()),
                    orDash(plan.getObservedDevice()),
                    orDash(plan.getModel()));
        }
        table.print(out);
        replicas.stream()
                .filter(replica -> !replica.getReason().isEmpty())
                .forEach(replica -> out.println(Printable.line(name(replica) + ": " + replica.getReason())));
    }

    private static void addLeases(Table table, List<LeaseStatus> leases, String state) {
        for (LeaseStatus lease : leases) {
            new TreeMap<>(lease.getDemandsMap())
                    .forEach((pool, bytes) -> table.row(lease.getOwner(), pool, ByteSizes.format(bytes), state));
        }
    }

    private static String name(ReplicaStatus replica) {
        return replica.getRole() + "-" + replica.getReplica();
    }

    private static String orDash(String text) {
        return text.isEmpty() ? "-" : text;
    }
}
