package dev.segue.models;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Any file is read within its bounds or refused as invalid. JAZZER_FUZZ=1 searches beyond the seeds. */
class SafetensorsFuzzTest {
    private static final String PIECES = "0123456789-.e,:[]{}\"\\\0";

    static Stream<Arguments> seeds() {
        byte[] sound = new SafetensorsFile()
                .add("a", new float[6], 2, 3)
                .add("b", "BF16", new float[4], 4)
                .add("c", "F16", new float[1])
                .bytes();
        Random random = new Random(3);
        return Stream.generate(() -> {
                    byte[] file = sound.clone();
                    for (int changes = random.nextInt(3); changes > 0; changes--) {
                        file[random.nextInt(file.length)] = (byte) PIECES.charAt(random.nextInt(PIECES.length()));
                    }
                    return Arguments.of((Object) file);
                })
                .limit(200);
    }

    @MethodSource("seeds")
    @FuzzTest
    void anyFileIsReadOrRefused(byte[] bytes) throws IOException {
        Path file = Files.write(Files.createTempFile("fuzz", ".safetensors"), bytes);
        try (Safetensors weights = Safetensors.open(List.of(file))) {
            long elements = 0;
            for (String name : weights.names()) {
                elements += weights.tensor(name).read().length;
            }
            assertThat(elements).isLessThan(bytes.length);
        } catch (ModelException refused) {
            assertThat(refused.reason()).isEqualTo(ModelException.Reason.INVALID);
        } finally {
            Files.delete(file);
        }
    }
}
