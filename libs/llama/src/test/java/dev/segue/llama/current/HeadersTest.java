package dev.segue.llama.current;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.segue.llama.Api;
import dev.segue.llama.CFunction;
import dev.segue.llama.Struct;
import java.io.IOException;
import java.lang.foreign.AddressLayout;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.StructLayout;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Has the C++ compiler hold every struct and function that Segue declares to llama.cpp's own headers. */
@Tag("models")
class HeadersTest {
    /** A type's kind is all that a call depends on: its size, and whether it is a pointer, a float or a struct. */
    private static final String PRELUDE = """
            #include <cstddef>
            #include <type_traits>
            #include <utility>
            #include "llama.h"
            #include "mtmd.h"
            #include "mtmd-helper.h"
            template <class T> constexpr int kind =
                10 * sizeof(T) + std::is_pointer_v<T> + 2 * std::is_floating_point_v<T> + 3 * std::is_class_v<T>;
            template <> constexpr int kind<void> = 0;
            template <int... kinds> using shape = std::integer_sequence<int, kinds...>;
            template <class R, class... A> shape<kind<R>, kind<A>...> shape_of(R (*)(A...));
            """;

    @TempDir
    private Path folder;

    @Test
    void everyDeclarationMatches() throws Exception {
        List<String> checks = new ArrayList<>();
        for (Class<?> table :
                List.of(Api.class, CurrentApi.class, MtmdApi.class, SpeechApi.class, CurrentStructs.class)) {
            for (Field field : table.getDeclaredFields()) {
                field.setAccessible(true);
                switch (field.get(null)) {
                    case Struct struct -> checks.addAll(checks(struct));
                    case CFunction function -> checks.add(check(function));
                    default -> {}
                }
            }
        }

        assertThat(checks).hasSizeGreaterThan(150);
        assertThat(complaints(checks)).isEmpty();
    }

    @Test
    void aWrongDeclarationWouldShow() throws Exception {
        Struct narrow = Struct.named("llama_embd")
                .with(ValueLayout.ADDRESS, "data")
                .with(ValueLayout.JAVA_INT, "n_rows", "n_embd");

        assertThat(complaints(checks(narrow))).contains("static assert");
        assertThat(complaints(List.of(check(CFunction.ofVoid("llama_free"))))).contains("static assert");
    }

    @Test
    void aLibraryOfAnotherVersionIsRefusedByName() throws Exception {
        String library = folder.resolve(System.mapLibraryName("llama")).toString();
        String code = "extern \"C\" const char * llama_version() { return \"1.0.1\"; }";
        assertThat(compile(code, "-shared", "-fPIC", "-o", library)).isEmpty();

        assertThatThrownBy(() -> CurrentLibrary.open(folder)).hasMessageContainingAll("is 1.0.1", "needs 1.0.0");
    }

    private static List<String> checks(Struct struct) {
        List<String> checks = new ArrayList<>();
        checks.add("sizeof(%s) == %d".formatted(struct.name(), struct.layout().byteSize()));
        for (MemoryLayout field : struct.fields()) {
            String name = field.name().orElseThrow();
            checks.add("offsetof(%1$s, %2$s) == %3$d && kind<decltype(%1$s::%2$s)> == %4$s"
                    .formatted(struct.name(), name, struct.offset(name), kind(field)));
        }
        return checks;
    }

    private static String check(CFunction function) {
        String result =
                function.descriptor().returnLayout().map(HeadersTest::kind).orElse("0");
        Stream<String> arguments =
                function.descriptor().argumentLayouts().stream().map(HeadersTest::kind);
        return "std::is_same_v<decltype(shape_of(%s)), shape<%s>>"
                .formatted(
                        function.symbol(),
                        Stream.concat(Stream.of(result), arguments).collect(Collectors.joining(", ")));
    }

    private static String kind(MemoryLayout type) {
        return type.byteSize()
                + switch (type) {
                    case AddressLayout _ -> "1";
                    case ValueLayout.OfFloat _ -> "2";
                    case StructLayout _ -> "3";
                    default -> "0";
                };
    }

    private String complaints(List<String> checks) throws IOException, InterruptedException {
        String source = System.getenv("SEGUE_LLAMA_SOURCE");
        String asserts = checks.stream().map("static_assert(%s);\n"::formatted).collect(Collectors.joining());
        return compile(
                PRELUDE + asserts,
                "-fsyntax-only",
                "-I" + source + "/include",
                "-I" + source + "/ggml/include",
                "-I" + source + "/tools/mtmd");
    }

    /** Returns the compiler's errors. */
    private String compile(String code, String... flags) throws IOException, InterruptedException {
        assumeTrue(System.getenv("SEGUE_LLAMA_SOURCE") != null, "SEGUE_LLAMA_SOURCE is not set");
        Path file = Files.writeString(folder.resolve("probe.cpp"), code);
        List<String> command = new ArrayList<>(List.of("c++", "-std=c++17", "-w", file.toString()));
        command.addAll(List.of(flags));
        Process compiler = new ProcessBuilder(command).redirectErrorStream(true).start();
        String errors = compiler.inputReader(StandardCharsets.UTF_8).readAllAsString();
        compiler.waitFor();
        return errors;
    }
}
