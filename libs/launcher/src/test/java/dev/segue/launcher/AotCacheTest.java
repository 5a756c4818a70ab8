package dev.segue.launcher;

import static dev.segue.deployment.process.StartupCache.LOADED;
import static dev.segue.deployment.process.StartupCache.NOT_LOADED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.deployment.child.ChildProcess;
import dev.segue.deployment.plan.GatewaySettings;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AotCacheTest {
    @TempDir
    private Path temporary;

    private Path folder;
    private Install install;

    @BeforeEach
    void layOut() throws IOException {
        folder = temporary.resolve("start-up caches");
        install = new Install(temporary.resolve("my install"), Map.of("SEGUE_AOT_CACHE", folder.toString()));
        FakeInstall.layOut(install.root(), FakeInstall.TALKER);
    }

    @Test
    void isBuiltFromAServingProcessThenImprovedThenReplacedWhenDamaged() throws Exception {
        AotCache cache = cache(install);
        Worker first = start("serve");
        try (ChildProcess process = first.process()) {
            first.ready().join();
            assertThat(cache.build(() -> false)).isEqualTo(AotCache.Outcome.GAVE_WAY);
            assertThat(cache.file()).doesNotExist();

            assertThat(cache.build(() -> true)).isEqualTo(AotCache.Outcome.BUILT);
            assertThat(cache.canImprove()).isFalse();
            assertThat(process.recentOutput()).contains(NOT_LOADED + ": there is none yet");
        }
        assertThat(outputOfOneRun()).contains(LOADED);

        assertThat(new StartupCaches(install).fill()).containsExactly(cache.file());
        assertThat(folder.toFile().listFiles()).containsExactly(cache.file().toFile());
        assertThat(outputOfOneRun()).contains(LOADED);

        assertThat(cache.file().toFile().setWritable(true)).isTrue();
        try (RandomAccessFile file = new RandomAccessFile(cache.file().toFile(), "rw")) {
            file.seek(file.length() / 2);
            file.writeBytes("damage");
        }
        assertThat(outputOfOneRun()).contains(NOT_LOADED, "stale or damaged");
        assertThat(cache.file()).doesNotExist();
    }

    @Test
    void aStartThatFailsIsNotLearntFrom() throws IOException {
        start("fail").ended().join();

        assertThat(cache(install).canImprove()).isFalse();
    }

    @Test
    void otherFlagsOrJarsMakeItStaleAndOnlyItIsDeleted() throws IOException {
        Path old = cache(install).file();
        Files.createDirectories(folder);
        Files.createFile(old);
        Path foreign = Files.createFile(folder.resolve("notes.aot"));
        Install tuned =
                new Install(install.root(), Map.of("SEGUE_AOT_CACHE", folder.toString(), "SEGUE_JAVA_OPTS", "-Xss2m"));
        assertThat(cache(tuned).file()).isNotEqualTo(old);

        Files.setLastModifiedTime(install.jar(FakeInstall.TALKER), FileTime.fromMillis(86_400_000));

        assertThat(cache(install).flags()).anyMatch(flag -> flag.contains("stale"));
        assertThat(old).doesNotExist();
        assertThat(foreign).exists();
    }

    private String outputOfOneRun() throws IOException {
        Worker worker = start("serve");
        try (ChildProcess process = worker.process()) {
            CompletableFuture.anyOf(worker.ready(), worker.ended()).join();
            process.terminate();
            process.onExit().join();
            return process.recentOutput();
        }
    }

    private Worker start(String behaviour) throws IOException {
        return Worker.ofStage(
                install, LocalStagesTest.talker(behaviour, 1), GatewaySettings.DEFAULTS, List.of(), _ -> {}, _ -> {});
    }

    private static AotCache cache(Install install) {
        return AotCache.of(install, FakeInstall.TALKER).orElseThrow();
    }
}
