package dev.segue.gateway.bench;

import dev.segue.deployment.host.ResidentMemory;
import dev.segue.gateway.testing.Http;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.awaitility.Awaitility;

/** What {@code bench/fleet} runs: a real gateway process between stand-in replicas and a growing audience. */
final class FleetBench {
    private static final int PORT = Integer.parseInt(System.getenv().getOrDefault("PORT", "18080"));

    /** The listeners arrive, and the JVMs compile what they need. */
    private static final Duration WARM_UP = Audience.PERIOD.plusSeconds(45);

    private static final Duration MEASURED = Duration.ofSeconds(30);

    private static final Duration IDLE_WARM_UP = Duration.ofSeconds(10);

    private FleetBench() {}

    /** Takes the number of replicas, and then rising numbers of listeners. */
    static void main(String[] args) throws IOException, InterruptedException {
        Path config = Files.writeString(Path.of("target/fleet.yaml"), StandIns.serve(Integer.parseInt(args[0])));
        Process gateway = new ProcessBuilder(
                        "./segue", "up", "--config=" + config, "--port=" + PORT, "--grpc-port=" + (PORT + 1))
                .redirectErrorStream(true)
                .redirectOutput(Path.of("target/fleet.log").toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(gateway::destroyForcibly));
        Http http = new Http(PORT);
        Awaitility.await()
                .atMost(Duration.ofMinutes(2))
                .ignoreExceptions()
                .until(() -> http.get("/health").status() == 200);

        System.out.println("replicas  listeners  turns  failed  stalled  wait p50  wait p99  cores  ms a turn    MiB");
        Audience audience = new Audience(PORT + 1);
        for (String listeners : List.of(args).subList(1, args.length)) {
            audience.growTo(Integer.parseInt(listeners));
            Thread.sleep(listeners.equals("0") ? IDLE_WARM_UP : WARM_UP);
            System.out.printf("%8s %10s %s%n", args[0], listeners, measure(gateway, audience, http));
        }
        System.exit(0);
    }

    /** With the two scrapes that Prometheus would make meanwhile. */
    private static String measure(Process gateway, Audience audience, Http http) throws InterruptedException {
        audience.take();
        long startNanos = System.nanoTime();
        Duration before = gateway.info().totalCpuDuration().orElseThrow();
        for (int scrape = 1; scrape <= 2; scrape++) {
            http.get("/metrics");
            Thread.sleep(MEASURED.multipliedBy(scrape).dividedBy(2).minusNanos(System.nanoTime() - startNanos));
        }
        double cpuMillis =
                gateway.info().totalCpuDuration().orElseThrow().minus(before).toMillis();
        List<Audience.Heard> turns = audience.take();
        double[] waits = turns.stream()
                .filter(Audience.Heard::whole)
                .mapToDouble(Audience.Heard::waitS)
                .sorted()
                .toArray();
        return "%6d %7d %8d %9.2f %9.2f %6.2f %10.1f %6d"
                .formatted(
                        turns.size(),
                        turns.size() - waits.length,
                        turns.stream().filter(turn -> turn.stalledS() > 0).count(),
                        rank(waits, 0.5),
                        rank(waits, 0.99),
                        cpuMillis / MEASURED.toMillis(),
                        turns.isEmpty() ? Double.NaN : cpuMillis / turns.size(),
                        ResidentMemory.bytes(gateway.pid()) >> 20);
    }

    private static double rank(double[] sorted, double share) {
        return sorted.length == 0 ? Double.NaN : sorted[(int) Math.ceil(share * sorted.length) - 1];
    }
}
