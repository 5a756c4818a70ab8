package dev.segue.launcher;

import static dev.segue.deployment.ByteSizes.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.Notice;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.ledger.LedgerSnapshot;
import dev.segue.deployment.plan.GatewaySettings;
import dev.segue.deployment.plan.PipelinePlan;
import dev.segue.deployment.plan.Plan;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.talker.backend.piper.PiperBackend;
import dev.segue.vision.backend.pixels.PixelsBackend;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalStagesTest implements LocalStages.Listener {
    private static final long DEMAND = 300 * MIB;
    private static final Duration NEVER = Duration.ofDays(1000);

    @TempDir
    private static Path root;

    private record Serving(long pid, int generation) {}

    private record Loss(String reason, LedgerSnapshot ledger) {}

    private final List<ProcessHandle> processes = new CopyOnWriteArrayList<>();
    private final BlockingQueue<Serving> serving = new LinkedBlockingQueue<>();
    private final BlockingQueue<Loss> losses = new LinkedBlockingQueue<>();
    private final List<Object> heard = new CopyOnWriteArrayList<>();

    @AutoClose
    private volatile LocalStages stages;

    @BeforeAll
    static void layOut() throws IOException {
        FakeInstall.layOut(root, FakeInstall.TALKER);
    }

    @Test
    void reservesEverythingFirstAndEndsWithAnEmptyLedger() {
        start(plan(NEVER, NEVER, talker("serve", 2)));
        assertThat(stages.ledger().reserved()).containsEntry("host_ram", 2 * DEMAND);

        stages.awaitReady();
        assertThat(stages.ledger().owners())
                .extracting(LedgerSnapshot.Entry::owner)
                .containsExactly("talker-0", "talker-1");
        stages.close();

        assertThat(heard).contains(new Notice.Progress(1, 2, "Downloading"), "talker-0 drained", "talker-1 drained");
        assertThat(losses).isEmpty();
        assertNothingIsLeft();
    }

    @Test
    void aReplicaThatDiesIsReplacedUnderANewLease() throws InterruptedException {
        start(plan(NEVER, NEVER, talker("serve", 1)));
        Serving first = serving.take();

        ProcessHandle.of(first.pid()).orElseThrow().destroyForcibly();

        assertThat(losses.take().reason()).contains("signal 9");
        assertThat(serving.take().generation()).isEqualTo(2);
        assertThat(stages.ledger().reserved()).containsEntry("host_ram", DEMAND);
    }

    @Test
    void aFrozenReplicaStaysChargedUntilItIsGone() throws InterruptedException, IOException {
        start(plan(NEVER, NEVER, talker("serve", 1)));
        new ProcessBuilder("sh", "-c", "kill -STOP " + serving.take().pid())
                .start()
                .waitFor();

        stages.replace(3, 0, "frozen");

        Loss loss = losses.take();
        assertThat(loss.reason()).isEqualTo("frozen");
        assertThat(loss.ledger().quarantined()).hasSize(1);
        assertThat(loss.ledger().reserved()).containsEntry("host_ram", DEMAND);
        assertThat(serving.take().generation()).isEqualTo(2);
        assertThat(processes.getFirst().isAlive()).isFalse();
        assertThat(stages.ledger().quarantined()).isEmpty();
    }

    @Test
    void aReplicaWhoseChildOutgrowsTheLeaseIsReplaced() throws InterruptedException {
        start(plan(NEVER, NEVER, talker("glutton", 1)));

        assertThat(losses.take().reason()).contains("outgrew its lease", DEMAND + " bytes");
        assertThat(List.of(serving.take(), serving.take()))
                .extracting(Serving::generation)
                .containsExactly(1, 2);
    }

    @Test
    void oneStageThatFailsStopsTheOthers() {
        start(plan(NEVER, NEVER, stage(0, new PiperBackend(List.of("serve"), Map.of(), "cpu"), 1), talker("fail", 1)));

        assertStartFails("Stage 3 (talker) did not start: The voice is gated.");
    }

    @Test
    void aCrashIsExplainedByItsLastOutput() {
        start(plan(NEVER, NEVER, talker("crash", 1)));

        assertStartFails("status 1", "no such symbol");
    }

    @Test
    void aProgramThatIsNotInstalledIsNamed() {
        start(plan(NEVER, NEVER, stage(1, new PixelsBackend(64, 64), 1)));

        assertStartFails("segue-stage-vision.jar does not exist");
    }

    @Test
    void eachInitTimeoutEndsAStartThatHangs() {
        AtomicLong racing = new AtomicLong();
        LongSupplier clock = () -> racing.addAndGet(Duration.ofMinutes(1).toNanos());

        start(plan(Duration.ofSeconds(30), NEVER, talker("hang", 1)), clock);
        assertStartFails("stage_init_timeout (30 s)");

        start(plan(NEVER, Duration.ofSeconds(45), talker("hang", 1)), clock);
        assertStartFails("init_timeout (45 s). Still starting: talker-0");
    }

    @Test
    void aCapacityBeyondTheHostStartsNothing() {
        Plan plan = new Plan(
                List.of(PipelinePlan.of("p", List.of())),
                true,
                List.of(talker("serve", 1)),
                Map.of("host_ram", 1L << 49),
                NEVER,
                NEVER,
                GatewaySettings.DEFAULTS);

        assertThatThrownBy(() -> start(plan)).hasMessageContainingAll("host_ram", "available");
        assertThat(processes).isEmpty();
    }

    @Override
    public void starting(int stageId, int replica, long pid) {
        ProcessHandle.of(pid).ifPresent(processes::add);
    }

    @Override
    public void ready(int stageId, int replica, long pid, int port) {
        serving.add(new Serving(pid, port));
    }

    @Override
    public void lost(int stageId, int replica, String reason) {
        losses.add(new Loss(reason, stages == null ? null : stages.ledger()));
    }

    @Override
    public void progress(Notice.Progress progress) {
        heard.add(progress);
    }

    @Override
    public void output(String owner, String line) {
        heard.add(owner + " " + line);
    }

    private void assertStartFails(String... message) {
        assertThatThrownBy(stages::awaitReady)
                .isInstanceOf(DeploymentException.class)
                .hasMessageContainingAll(message);
        assertNothingIsLeft();
    }

    private void assertNothingIsLeft() {
        assertThat(stages.ledger().isEmpty()).isTrue();
        assertThat(stages.ledger().reserved()).containsEntry("host_ram", 0L);
        assertThat(processes).noneMatch(ProcessHandle::isAlive);
    }

    private void start(Plan plan) {
        start(plan, System::nanoTime);
    }

    private void start(Plan plan, LongSupplier clock) {
        stages = LocalStages.start(plan, this, new Install(root, Map.of("SEGUE_AOT_CACHE", "off")), clock);
    }

    private static Plan plan(Duration stageInitTimeout, Duration initTimeout, StagePlan... stages) {
        long exactFit =
                DEMAND * List.of(stages).stream().mapToInt(StagePlan::replicas).sum();
        return new Plan(
                List.of(PipelinePlan.of("p", List.of())),
                true,
                List.of(stages),
                Map.of("host_ram", exactFit),
                stageInitTimeout,
                initTimeout,
                GatewaySettings.DEFAULTS);
    }

    static StagePlan talker(String behaviour, int replicas) {
        return stage(3, new PiperBackend(List.of(behaviour), Map.of(), "cpu"), replicas);
    }

    private static StagePlan stage(int id, Backend backend, int replicas) {
        return new StagePlan(
                id,
                backend,
                Limits.defaults(backend.role()),
                1,
                replicas,
                List.of(),
                Map.of("host_ram", DEMAND),
                64 * MIB,
                List.of());
    }
}
