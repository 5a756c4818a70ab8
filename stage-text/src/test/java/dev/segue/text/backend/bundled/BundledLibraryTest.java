package dev.segue.text.backend.bundled;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.segue.llama.GrammarState;
import dev.segue.llama.Model;
import dev.segue.llama.Vocabulary;
import dev.segue.text.TestModels;
import dev.segue.text.batch.EngineContext;
import dev.segue.text.prompt.Cell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each of these would end the process if it reached the library unchecked. */
@Tag("models")
class BundledLibraryTest {
    private final Model model = TestModels.model(TestModels.TEXT);
    private final Vocabulary vocabulary = model.vocabulary();

    @Test
    void whatIsMissingIsNamedWithItsRemedy() {
        assertThatThrownBy(() -> BundledLibrary.resource("Windows 11", "amd64"))
                .hasMessageContaining("llamacpp.text.v2");
        assertThatThrownBy(new BundledLibrary.SystemLibrary("libabsent.so.1", "libabsent1", "libabsent")::require)
                .hasMessageContainingAll("libabsent.so.1", "apt-get install libabsent1");
    }

    @Test
    void aFileThatIsNoModelIsRefused(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("model.gguf"), "<html>Not found</html>");

        assertThatThrownBy(() -> BundledLibrary.load(file)).hasMessageContainingAll("model.gguf", "not a GGUF file");
    }

    @Test
    void aGrammarThatDoesNotParseIsNoGrammar() {
        assertThat(GrammarState.parse(vocabulary, "root ::= undefined")).isEmpty();
        assertThat(GrammarState.parse(vocabulary, "root ::= root \"a\"")).isEmpty();
    }

    @Test
    void aGrammarTakesOnlyWhatItAllows() {
        try (GrammarState grammar =
                GrammarState.parse(vocabulary, "root ::= [^x]+ \"x\"").orElseThrow()) {
            int end = vocabulary.eos().orElseThrow();

            assertThat(grammar.accept(token("x"))).isFalse();
            assertThat(grammar.accept(end)).isFalse();
            assertThat(grammar.accept(vocabulary.bos().orElseThrow())).isFalse();
            assertThat(grammar.accept(token("a"))).isTrue();
            assertThat(grammar.accept(token("x"))).isTrue();
            assertThat(grammar.accept(end)).isTrue();
        }
    }

    @Test
    void aStepNeedsKnownTokensAndRoom() {
        try (BundledContext context = new BundledContext(model, 4, 8, 1)) {
            assertThatThrownBy(() -> compute(context, span(0, 0, 1, vocabulary.size())))
                    .isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> compute(context, span(0, 0, 5, 100))).hasMessageContaining("5 more are wanted");
        }
    }

    @Test
    void aStepThatFindsOnlySingleHolesCompactsThePool() {
        try (BundledContext context = new BundledContext(model, 48, 16, 3)) {
            for (int position = 0; position < 24; position++) {
                compute(context, span(0, position, 1, 100), span(1, position, 1, 101));
            }
            context.remove(1, 0);

            assertThat(compute(context, span(1, 0, 8, 200))).isTrue();
            assertThat(compute(context, span(2, 0, 16, 200))).isTrue();
            assertThat(context.usedCells()).isEqualTo(48);
        }
    }

    private static EngineContext.Span span(int sequence, int from, int count, int token) {
        List<Cell> cells = IntStream.range(from, from + count)
                .mapToObj(at -> Cell.token(token, at))
                .toList();
        return new EngineContext.Span(sequence, cells, Map.of(), false);
    }

    private static boolean compute(EngineContext context, EngineContext.Span... spans) {
        return context.compute(List.of(spans), 1, 0, _ -> false);
    }

    private int token(String text) {
        List<Integer> tokens = new ArrayList<>();
        vocabulary.tokenize(text, tokens::add);
        return tokens.getFirst();
    }
}
