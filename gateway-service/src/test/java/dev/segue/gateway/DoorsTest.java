package dev.segue.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.segue.deployment.plan.GatewaySettings;
import dev.segue.operations.Exposure;
import dev.segue.operations.Secret;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DoorsTest {
    @ParameterizedTest
    @ValueSource(strings = {"0.0.0.0", "::", "", "192.0.2.7"})
    void beyondLoopbackAServiceNeedsItsSecretOrToBeCalledOpen(String host) {
        Map<String, String> key = Map.of("SEGUE_API_KEY", "k", "SEGUE_MESH_SECRET", " ", "SEGUE_OPEN", "false");
        Map<String, String> secret = Map.of("SEGUE_MESH_SECRET", "s");

        assertThatThrownBy(() -> Exposure.checkGateway(host, GatewaySettings.DEFAULTS, secret))
                .hasMessageContainingAll("SEGUE_API_KEY", "SEGUE_OPEN");
        assertThatThrownBy(() -> Exposure.checkStage(host, key))
                .hasMessageContainingAll("SEGUE_MESH_SECRET", "SEGUE_OPEN");
        assertThatNoException().isThrownBy(() -> {
            Exposure.checkGateway(host, GatewaySettings.DEFAULTS, key);
            Exposure.checkStage(host, secret);
            Exposure.checkGateway(host, GatewaySettings.DEFAULTS, Map.of("SEGUE_OPEN", "true"));
            Exposure.checkStage("127.0.0.1", Map.of());
            Exposure.checkGateway("::1", GatewaySettings.DEFAULTS, Map.of());
        });
    }

    @Test
    void aKeyFileIsReadAsEditorsSaveItAndNeverTakenForNoKey(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("key");
        Map<String, String> environment = Map.of("KEY_FILE", file.toString());
        assertThatThrownBy(() -> Secret.from(environment, "KEY")).hasMessageContaining("cannot be read");
        Files.writeString(file, "\n");
        assertThatThrownBy(() -> Secret.from(environment, "KEY")).hasMessageContaining("empty");

        Files.writeString(file, "\uFEFFsesame\r\n");

        assertThat(Secret.from(environment, "KEY").reveal()).isEqualTo("sesame");
    }
}
