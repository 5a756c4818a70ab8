package dev.segue.deployment.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeysFileTest {
    private static final String ONE = "ab".repeat(32);
    private static final String TWO = "cd".repeat(32);

    @Test
    void aNameMayHaveTwoKeysWhileOneIsReplaced(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(
                folder.resolve("keys.yaml"),
                "\ufeffversion: 1\r\nkeys:\r\n  - {name: shop, sha256: [%s, %s], pipelines: support, max_requests: 2}\r\n"
                        .formatted(ONE.toUpperCase(Locale.ROOT), TWO));
        KeysFile.Grant shop = new KeysFile.Grant("shop", Set.of("support"), 2, Integer.MAX_VALUE);

        assertThat(KeysFile.parse(KeysFile.text(file), file).byDigest()).isEqualTo(Map.of(ONE, shop, TWO, shop));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sk-s3cret                                                  | a mapping
            keys: [sk-s3cret]                                          | a mapping
            keys: [{name: a, sha256: sk-s3cret}]                       | 64 hexadecimal digits
            keys: [{name: a, key: sk-s3cret}]                          | unknown key 'key'
            keys: [{name: a b, sha256: ONE}]                           | letters, digits
            keys: [{name: a, sha256: ONE, pipelines: []}]              | Leave it out to allow them all
            keys: [{name: a, sha256: ONE}, {name: b, sha256: ONE}]     | given twice
            keys: [{name: a, sha256: ONE}, {name: a, sha256: TWO}]     | two keys are named a
            {version: 2, keys: []}                                     | the only format
            """)
    void aMistakeIsNamedAndNoKeyIsRepeated(String yaml, String message) {
        assertThatThrownBy(() -> KeysFile.parse(yaml.replace("ONE", ONE).replace("TWO", TWO), Path.of("keys.yaml")))
                .hasMessageContainingAll("keys.yaml, line 1", message)
                .hasMessageNotContaining("s3cret");
    }
}
