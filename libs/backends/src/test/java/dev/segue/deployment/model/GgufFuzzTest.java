package dev.segue.deployment.model;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.segue.models.ModelException;
import dev.segue.models.ModelSource;
import dev.segue.models.ModelStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class GgufFuzzTest {
    @TempDir
    private static Path folder;

    static Stream<Arguments> seeds() {
        return Stream.of(Arguments.of((Object) GgufHeaders.small()));
    }

    @MethodSource("seeds")
    @FuzzTest
    void anyHeaderIsReadOrRefused(byte[] bytes) throws IOException {
        Path file = Files.write(folder.resolve("model.gguf"), bytes);
        ModelStore store = ModelStore.fromEnvironment(
                Map.of("SEGUE_HOME", folder.resolve("home").toString()));
        try {
            GgufHeader header = GgufReader.read(store.open(ModelSource.parse(file.toString())), "model.gguf");
            assertThat(header.bytes()).isEqualTo(bytes.length);
            assertThat(header.shape().weightBytes()).isBetween(0L, (long) bytes.length);
        } catch (ModelException refused) {
            assertThat(refused).hasMessageContaining("model.gguf");
        }
    }
}
