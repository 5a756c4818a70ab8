package dev.segue.deployment.child;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.segue.deployment.host.ResidentMemory;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChildProcessTest {
    private final BlockingQueue<String> lines = new LinkedBlockingQueue<>();

    @Test
    void deliversAllOutputBeforeTheExit(@TempDir Path folder) throws IOException {
        Path log = folder.resolve("new folder/child.log");
        try (ChildProcess child = shell("read -r line; echo \"$line $NAME\"; printf last >&2; exit 7")
                .environment(Map.of("NAME", "you"))
                .input("héllo\n")
                .logFile(log)
                .start()) {
            assertThat(child.onExit().join()).isEqualTo(7);
            assertThat(lines).containsExactlyInAnyOrder("héllo you", "last");
            assertThat(log).content().contains("héllo you\n", "last\n");
        }
    }

    @Test
    void keepsLittleOfAFlood() throws IOException {
        try (ChildProcess child =
                shell("seq 50000; head -c 3000000 /dev/zero | tr '\\0' x").start()) {
            assertThat(child.onExit().join()).isZero();
            assertThat(child.recentOutput().lines())
                    .hasSize(20)
                    .endsWith("50000", "x".repeat(ChildOutput.MAX_LINE_CHARS));
        }
    }

    @Test
    void aChildMayEndItselfOnSigterm() throws Exception {
        try (ChildProcess child =
                shell("trap 'exit 3' TERM; echo up; sleep 600 & wait").start()) {
            lines.take();

            assertThat(child.stop(Duration.ofMinutes(5))).isTrue();
            assertThat(child.onExit().join()).isEqualTo(3);
        }
    }

    @Test
    void oneThatIgnoresSigtermIsKilledWithItsDescendants() throws Exception {
        try (ChildProcess child =
                shell("trap '' TERM; sleep 600 & echo $!; wait").start()) {
            long grandchild = Long.parseLong(lines.take());

            assertThat(child.stop(Duration.ofMillis(20))).isTrue();
            assertThat(child.onExit().join()).isEqualTo(137);
            assertThat(ResidentMemory.bytes(grandchild)).isZero();
        }
    }

    @Test
    void aMissingProgramIsNamed() {
        assertThatThrownBy(() -> ChildProcess.builder(List.of("no-such-engine")).start())
                .isInstanceOf(IOException.class)
                .hasMessageContaining("no-such-engine was not found");
    }

    private ChildProcess.Builder shell(String script) {
        return ChildProcess.builder(List.of("sh", "-c", script)).onLine(lines::add);
    }
}
