package dev.segue.deployment.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.segue.deployment.DeploymentException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class DeployFileFuzzTest {
    static Stream<Arguments> seeds() {
        return Stream.concat(
                        SchemaTest.places().stream()
                                .map(place -> place.smallestFile().toString()),
                        Stream.of("""
                                gateway: {max_request_bytes: 1.5MiB, drain_timeout: 500ms, peers: ["dns:///a:1"]}
                                stages:
                                  - stage_id: 2
                                    endpoint: [a:1, "[::1]:2"]
                                    backend: {name: llamacpp.text.v2, model: "a/b:Q8_0@v1", device: "cuda:1", threads: 2}
                                    resource_budget: {demands: {host_ram: 2GiB}, capacities: {gpu_ram: 100}}
                                """))
                .map(yaml -> Arguments.of((Object) yaml.getBytes(UTF_8)));
    }

    @MethodSource("seeds")
    @FuzzTest
    void anyFileIsReadOrRefused(byte[] bytes) {
        try {
            assertThat(DeployFile.parse(new String(bytes, UTF_8), Path.of("/nowhere"))
                            .stages())
                    .isNotEmpty();
        } catch (DeploymentException refused) {
            assertThat(refused.getMessage()).isNotBlank();
        }
    }
}
