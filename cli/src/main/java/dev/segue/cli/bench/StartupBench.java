package dev.segue.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.segue.deployment.child.ChildProcess;
import dev.segue.launcher.StartupCaches;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** Starts a mesh three times: with no caches, filling them, and using them. */
public record StartupBench(Server server, Settings settings, Consumer<String> print) implements Report.Benchmark {
    /**
     * How the mesh is started and asked.
     *
     * @param command starts the mesh in the foreground
     * @param fillsItself whether to wait for the mesh to fill its caches, because it may not be this install
     */
    public record Settings(
            List<String> command, boolean fillsItself, Path folder, List<Path> requests, Duration timeout) {}

    private static final List<String> QUESTIONS =
            List.of("Reply with the single word ready.", "What is the capital of France? Answer in one word.");
    private static final Duration POLL = Duration.ofMillis(25);
    private static final Duration EXIT_TIME = Duration.ofMinutes(1);

    @Override
    public void run(Report report) throws IOException, InterruptedException {
        List<ObjectNode> requests = requests();
        report.put("command", settings.command());
        report.put("requests", requests);
        Path caches = Files.createTempDirectory(settings.folder(), "aot").toAbsolutePath();
        Map<String, String> cached = Map.of("SEGUE_AOT_CACHE", caches.toString());
        try {
            Phase uncached = phase("uncached", Map.of("SEGUE_AOT_CACHE", "off"), requests, report);
            Phase fill = phase("cache-fill", cached, requests, report);
            StartupCaches.of(cached).fill();
            Phase hit = phase("cache-hit", cached, requests, report);
            report.put("cache_hit_ratio", hit.readyS() / uncached.readyS());
            print.accept(String.format(
                    Locale.ROOT, "With its caches, a start takes %.2f of the time.", hit.readyS() / uncached.readyS()));
            List<String> faults = Phase.faults(List.of(uncached, fill, hit));
            if (!faults.isEmpty()) {
                throw new BenchFailure(String.join(" ", faults));
            }
        } finally {
            try (Stream<Path> files = Files.walk(caches)) {
                files.sorted(Comparator.reverseOrder())
                        .forEach(file -> file.toFile().delete());
            }
        }
    }

    private Phase phase(String name, Map<String, String> environment, List<ObjectNode> requests, Report report)
            throws IOException, InterruptedException {
        if (server.isHealthy()) {
            throw new BenchFailure(
                    "Something serves " + server.address() + " already. Stop it, or name another --url.");
        }
        Path log = settings.folder().resolve(name + ".log");
        List<Phase.Reply> replies = new ArrayList<>();
        double readyS;
        int jvms;
        try (PrintStream lines =
                new PrintStream(Files.newOutputStream(log, StandardOpenOption.CREATE_NEW), true, UTF_8)) {
            long startNanos = System.nanoTime();
            ChildProcess mesh = ChildProcess.builder(settings.command())
                    .environment(environment)
                    .onLine(lines::println)
                    .start();
            try {
                await("become healthy", server::isHealthy, mesh, log);
                readyS = (System.nanoTime() - startNanos) / 1e9;
                for (ObjectNode request : requests) {
                    long sentNanos = System.nanoTime();
                    JsonNode completion = server.chatWhole(request);
                    replies.add(Phase.Reply.of(completion, (System.nanoTime() - sentNanos) / 1e9));
                }
                report.describe(server);
                JsonNode status = server.status().orElse(MissingNode.getInstance());
                jvms = 1 + status.at("/ledger/owners").size();
                if (name.equals("cache-fill") && settings.fillsItself() && jvms > 1) {
                    long services = 1
                            + status.path("stages")
                                    .valueStream()
                                    .map(stage -> stage.path("role"))
                                    .distinct()
                                    .count();
                    await(
                            "fill its caches",
                            () -> Phase.Evidence.count(log, "Built the AOT cache")
                                    >= Math.min(
                                            services,
                                            1 + status.at("/ledger/owners").size()),
                            mesh,
                            log);
                }
            } finally {
                mesh.stop(EXIT_TIME);
            }
        }
        Phase phase = new Phase(name, readyS, jvms, Phase.Evidence.in(log), replies);
        report.append("phases", phase);
        print.accept(String.format(Locale.ROOT, "%-10s ready in %5.1f s", name, readyS));
        return phase;
    }

    private interface Condition {
        boolean holds() throws IOException;
    }

    private void await(String goal, Condition condition, ChildProcess mesh, Path log)
            throws IOException, InterruptedException {
        long deadlineNanos = System.nanoTime() + settings.timeout().toNanos();
        while (!condition.holds()) {
            if (!mesh.isAlive() || System.nanoTime() - deadlineNanos > 0) {
                throw new BenchFailure("The mesh did not %s before %s. See %s."
                        .formatted(goal, mesh.isAlive() ? "the timeout" : "it exited", log));
            }
            Thread.sleep(POLL);
        }
    }

    /** With a seed, since speech is made from noise. */
    private List<ObjectNode> requests() {
        Stream<ObjectNode> requests = settings.requests().isEmpty()
                ? QUESTIONS.stream().map(StartupBench::ask)
                : settings.requests().stream().map(StartupBench::read);
        return requests.map(request -> request.put("temperature", 0).put("seed", 0))
                .toList();
    }

    private static ObjectNode ask(String question) {
        ObjectNode request = JsonMapper.shared().createObjectNode();
        request.putArray("messages").addObject().put("role", "user").put("content", question);
        return request;
    }

    private static ObjectNode read(Path file) {
        try {
            return JsonMapper.shared().readValue(Files.readAllBytes(file), ObjectNode.class);
        } catch (IOException | JacksonException e) {
            throw new BenchFailure("Cannot read a chat request from " + file, e);
        }
    }
}
