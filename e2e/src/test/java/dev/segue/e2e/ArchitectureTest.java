package dev.segue.e2e;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Holds the code to the table of modules in docs/architecture.md. */
class ArchitectureTest {
    /** By package. What stage-kit, the client and the launcher use is part of their API, so their users may use it too. */
    private static final Map<String, List<String>> MAY_USE = Map.ofEntries(
            Map.entry("proto", List.of()),
            Map.entry("models", List.of()),
            Map.entry("media", List.of()),
            Map.entry("phrasing", List.of()),
            Map.entry("deployment", List.of("models")),
            Map.entry("llama", List.of("models")),
            Map.entry("launcher", List.of("deployment", "models")),
            Map.entry("operations", List.of("proto", "deployment")),
            Map.entry("kit", List.of("proto", "deployment", "models", "operations")),
            Map.entry("relay", List.of("kit", "proto", "deployment")),
            Map.entry("backends", List.of("deployment", "models", "transcriber", "vision", "text", "talker")),
            Map.entry("vision", List.of("kit", "operations", "proto", "deployment", "models", "llama", "media")),
            Map.entry("text", List.of("kit", "operations", "proto", "deployment", "models", "llama", "relay")),
            Map.entry("transcriber", List.of("kit", "proto", "deployment", "models", "media", "relay")),
            Map.entry(
                    "talker", List.of("kit", "operations", "proto", "deployment", "models", "llama", "media", "relay")),
            Map.entry("gateway", List.of("proto", "deployment", "launcher", "operations", "media", "phrasing")),
            Map.entry("client", List.of("proto")),
            Map.entry("cli", List.of("client", "proto", "launcher", "deployment", "models", "backends")));

    static final List<String> MODULES = List.copyOf(MAY_USE.keySet());

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(location -> !location.contains("test-classes") && !location.contains("/dev/segue/v1/"))
            .importPackages("dev.segue");

    @ParameterizedTest
    @FieldSource("MODULES")
    void aModuleUsesOnlyWhatItMay(String module) {
        String[] forbidden = MODULES.stream()
                .filter(other -> !other.equals(module) && !MAY_USE.get(module).contains(other))
                .flatMap(other -> other.equals("proto") ? Stream.of("proto", "v1") : Stream.of(other))
                .map(other -> "dev.segue." + other + "..")
                .toArray(String[]::new);

        noClasses()
                .that()
                .resideInAPackage("dev.segue." + module + "..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(forbidden)
                .check(CLASSES);
    }

    @Test
    void noPackagesDependOnEachOther() {
        slices().matching("dev.segue.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void noTwoClassesShareAName() {
        assertThat(CLASSES.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .map(JavaClass::getSimpleName)
                        .filter(name -> !name.equals("package-info")))
                .doesNotHaveDuplicates();
    }

    /** The pipeline that {@code --model} stands for has to name some. */
    @Test
    void nothingOutsideTheBackendsNamesOne() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.segue.*.backend.*..", "dev.segue.backends")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.segue.*.backend.*..")
                .check(CLASSES);
    }

    @Test
    void policyKnowsNeitherSpringNorGrpc() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "..deployment..",
                        "..phrasing..",
                        "..gateway.pacing..",
                        "..gateway.turn..",
                        "..gateway.session..",
                        "..gateway.floor..",
                        "..gateway.sound..",
                        "..text.batch..")
                .or()
                .haveNameMatching(".*\\.routing\\.(StagePool|Member|ReplicaWish|Discovery)")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.springframework..", "io.grpc..", "reactor..")
                .check(CLASSES);
    }

    @Test
    void deploymentReadsOnlyAModelsMetadata() {
        noClasses()
                .that()
                .resideInAPackage("..deployment..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.segue.models.onnx..", "ai.onnx*..")
                .check(CLASSES);
    }

    /** eSpeak NG is under the GPL. It is looked for by its files, whichever jar might bring them. */
    @Test
    void onlyTheTalkerShipsEspeak() throws IOException {
        Set<String> programs = new TreeSet<>();
        try (Stream<Path> files = Files.walk(Path.of(System.getProperty("segue.install"), "lib"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                try (ZipFile jar = new ZipFile(file.toFile())) {
                    if (jar.stream().anyMatch(entry -> entry.getName().contains("espeak-ng"))) {
                        programs.add(file.getParent().getFileName().toString());
                    }
                }
            }
        }
        assertThat(programs).containsExactly("stage-talker");
    }

    @Test
    void theGatewayShipsNoModelRuntime() throws IOException {
        try (Stream<Path> jars = Files.list(Path.of(System.getProperty("segue.install"), "lib", "gateway"))) {
            assertThat(jars.map(jar -> jar.getFileName().toString()))
                    .contains("segue-gateway.jar")
                    .noneMatch(name -> name.matches("(onnxruntime|llama|piper|tribuo).*"));
        }
    }
}
