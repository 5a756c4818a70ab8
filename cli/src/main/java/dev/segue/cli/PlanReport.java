package dev.segue.cli;

import dev.segue.deployment.ByteSizes;
import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.host.HostMemory;
import dev.segue.deployment.ledger.Ledger;
import dev.segue.deployment.ledger.Reservations;
import dev.segue.deployment.plan.GatewaySizing;
import dev.segue.deployment.plan.PipelinePlan;
import dev.segue.deployment.plan.Plan;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.deployment.planner.SizedPlan;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** A plan as tables: its stages, the terms of each demand, and the pools. */
final class PlanReport {
    private PlanReport() {}

    static void print(SizedPlan sized, PrintWriter out) {
        Plan plan = sized.plan();
        for (PipelinePlan pipeline : plan.pipelines()) {
            out.println("Pipeline %s, async_chunk %s, stages %s"
                    .formatted(Printable.line(pipeline.name()), plan.asyncChunk(), pipeline.stageIds()));
        }
        out.println();
        stages(plan).print(out);
        if (!sized.footprints().isEmpty()) {
            out.println();
            memory(sized).print(out);
            out.println();
            Ledger ledger = new Ledger(plan.capacities());
            ledger.reserve(Reservations.claims(plan.stages()));
            pools(plan.capacities(), ledger.snapshot().reserved()).print(out);
        }
        out.println("\nThe gateway is allowed " + ByteSizes.format(GatewaySizing.allowanceBytes(plan.gateway())) + ".");
        HostMemory.availableBytes()
                .ifPresent(bytes -> out.println("This host has " + ByteSizes.format(bytes) + " available."));
    }

    static Table pools(Map<String, Long> capacities, Map<String, Long> reserved) {
        Table table = new Table("POOL", "CAPACITY", "RESERVED", "FREE");
        new TreeMap<>(capacities).forEach((pool, capacity) -> {
            long used = reserved.getOrDefault(pool, 0L);
            table.row(pool, ByteSizes.format(capacity), ByteSizes.format(used), ByteSizes.format(capacity - used));
        });
        return table;
    }

    private static Table stages(Plan plan) {
        Table table = new Table("STAGE", "ROLE", "BACKEND", "REPLICAS", "THREADS", "SLOTS", "MODEL");
        for (StagePlan stage : plan.stages()) {
            boolean local = stage.replicas() > 0;
            table.row(
                    stage.stageId(),
                    stage.role().label(),
                    stage.backend().name(),
                    local ? stage.replicas() : String.join(", ", stage.endpoints()),
                    local ? stage.threads() : "-",
                    stage.limits().slots(),
                    stage.backend().summary());
        }
        return table;
    }

    /** A column for each stage that runs here, and a row for each term that any of them has. */
    private static Table memory(SizedPlan sized) {
        List<StagePlan> stages = sized.plan().stages().stream()
                .filter(stage -> sized.footprints().containsKey(stage.stageId()))
                .toList();
        Function<StagePlan, Stream<Footprint.Term>> terms =
                stage -> Objects.requireNonNull(sized.footprints().get(stage.stageId())).terms().stream();
        Set<String> names = new LinkedHashSet<>(List.of("weights", "key-value cache", "caches"));
        stages.stream().flatMap(terms).forEach(term -> names.add(term.name()));

        Table table = new Table(Stream.concat(
                        Stream.of("EACH REPLICA"),
                        stages.stream()
                                .map(stage ->
                                        stage.stageId() + " " + stage.role().name()))
                .toArray(String[]::new));
        for (String name : names) {
            addRow(table, name, stages, stage -> sum(terms.apply(stage), name));
        }
        addRow(
                table,
                "needed",
                stages,
                stage -> terms.apply(stage).mapToLong(Footprint.Term::bytes).sum());
        Function<StagePlan, Stream<Footprint.Term>> onGpu =
                stage -> Objects.requireNonNull(sized.footprints().get(stage.stageId())).onGpu().stream();
        for (String name : stages.stream()
                .flatMap(onGpu)
                .map(Footprint.Term::name)
                .distinct()
                .toList()) {
            addRow(table, "on the GPU: " + name, stages, stage -> sum(onGpu.apply(stage), name));
        }
        for (String pool : new TreeMap<>(sized.plan().capacities()).keySet()) {
            addRow(table, pool + " demand", stages, stage -> stage.demands().getOrDefault(pool, 0L));
        }
        return table;
    }

    private static long sum(Stream<Footprint.Term> terms, String name) {
        return terms.filter(term -> term.name().equals(name))
                .mapToLong(Footprint.Term::bytes)
                .sum();
    }

    private static void addRow(Table table, String name, List<StagePlan> stages, Function<StagePlan, Long> bytes) {
        List<String> cells = new ArrayList<>(List.of(name));
        stages.stream().map(bytes).forEach(each -> cells.add(each == 0 ? "-" : ByteSizes.format(each)));
        table.row(cells.toArray());
    }
}
