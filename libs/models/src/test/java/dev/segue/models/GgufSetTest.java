package dev.segue.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GgufSetTest {
    private static final String FIRST = "Q6_K/M-Q6_K-00001-of-00002.gguf";
    private static final String SECOND = "Q6_K/M-Q6_K-00002-of-00002.gguf";

    private final MockHub hub = new MockHub();

    @TempDir
    private Path folder;

    @BeforeEach
    void publish() {
        Stream.of(
                        "M-BF16.gguf",
                        "M-F16.gguf",
                        "M-Q4_K.gguf",
                        "M-Q4_K_M.gguf",
                        "M-Q8_0.gguf",
                        "mmproj-M-F16.gguf",
                        "mmproj-M-Q8_0.gguf",
                        FIRST,
                        SECOND)
                .forEach(name -> hub.files.put(name, name.repeat(200).getBytes(StandardCharsets.UTF_8)));
    }

    @AfterEach
    void close() {
        hub.close();
    }

    @ParameterizedTest
    @CsvSource({
        "acme/model, M-Q4_K_M.gguf, mmproj-M-Q8_0.gguf",
        "acme/model:q4_k, M-Q4_K.gguf, mmproj-M-Q8_0.gguf",
        "acme/model:F16@v1, M-F16.gguf, mmproj-M-F16.gguf",
        "acme/model:Q6_K, M-Q6_K-00001-of-00002.gguf, mmproj-M-Q8_0.gguf"
    })
    void aQuantisationPicksItsFileAndTheNearestProjector(String name, String model, String projector) {
        GgufSet found = find(name);

        assertThat(found.shards().getFirst()).isEqualTo(model);
        assertThat(found.projector(null).shortName()).isEqualTo(projector);
        assertThat(hub.requests).noneMatch(request -> request.path().endsWith(".gguf"));
    }

    @Test
    void anUnknownQuantisationIsRefusedWithThoseThatThereAre() {
        assertThatThrownBy(() -> find("acme/model:Q2_K"))
                .hasMessageContainingAll("no GGUF file for Q2_K", "M-Q8_0.gguf");
    }

    @Test
    void everyShardIsFetchedAndChecked() {
        Map<String, String> wrongPin = Map.of("M-Q6_K-00002-of-00002.gguf", "ab".repeat(32));

        assertThatThrownBy(() -> find("acme/model:Q6_K").fetch(wrongPin, Progress.NONE))
                .hasMessageContainingAll("00002-of-00002", "ab".repeat(32));
        assertThat(find("acme/model:Q6_K").fetch(Map.of(), Progress.NONE).paths())
                .satisfiesExactly(
                        first -> assertThat(first).hasBinaryContent(hub.files.get(FIRST)),
                        second -> assertThat(second).hasBinaryContent(hub.files.get(SECOND)));
    }

    @Test
    void aMissingShardIsRefusedBeforeAnyDownload() {
        hub.files.remove(SECOND);

        assertThatThrownBy(() -> find("acme/model:Q6_K")).hasMessageContaining("00002-of-00002");
        assertThat(hub.requestsFor(FIRST)).isEmpty();
    }

    @Test
    void inAFolderAProjectorGoesOnlyWithItsOwnModel() throws IOException {
        for (String name : List.of("a-Q8_0.gguf", "b-Q8_0.gguf", "mmproj-b-f16.gguf")) {
            Files.createFile(folder.resolve(name));
        }

        assertThat(find(folder + "/a-Q8_0.gguf").projector()).isEmpty();
        assertThat(find(folder + "/b-Q8_0.gguf").projector(null).shortName()).isEqualTo("mmproj-b-f16.gguf");
        assertThatThrownBy(() -> find(folder.toString())).hasMessageContainingAll("several models", "a-Q8_0.gguf");
    }

    private GgufSet find(String name) {
        ModelStore store = ModelStore.fromEnvironment(Map.of("HOME", folder.toString(), "HF_ENDPOINT", hub.endpoint()));
        return GgufSet.find(store, name).orElseThrow();
    }
}
