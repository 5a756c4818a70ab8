package dev.segue.deployment.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.BackendType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Holds deploy.schema.json and the manual to the parser. */
class SchemaTest {
    private static final Path ROOT = Path.of(System.getProperty("segue.root"));
    private static final JsonMapper JSON = JsonMapper.shared();
    private static final JsonNode TREE = JSON.readTree(ROOT.resolve("deploy.schema.json"));
    private static final Schema SCHEMA = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
            .getSchema(TREE);

    private static final Map<String, String> REQUIRED = Map.of(
            "model", "m.gguf", "model_file", "m.gguf", "base_url", "'http://127.0.0.1:8000'", "at", "before_thinker");

    /** Somewhere that keys stand: its schema, the parser's keys, and where it is in a smallest file. */
    record Place(JsonNode schema, List<String> keys, String backend, String pointer) {
        ObjectNode smallestFile() {
            StringBuilder required = new StringBuilder();
            TREE.at("/$defs/" + backend + "/required")
                    .valueStream()
                    .map(JsonNode::asString)
                    .filter(key -> !key.equals("name"))
                    .forEach(key -> required.append(", %s: %s".formatted(key, REQUIRED.get(key))));
            if (BackendType.all().get(backend).role() == StageRole.FILTER) {
                required.append("}, endpoint: 'filter:9090'}, {backend: {name: llamacpp.text.v1");
            }
            String pipelines =
                    pointer.startsWith("/pipelines") ? "pipelines: [{name: a, stages: [0], sampling: {}}], " : "";
            return (ObjectNode) tree("{%sgateway: {}, stages: [{resource_budget: {}, backend: {name: %s%s}}]}"
                    .formatted(pipelines, backend, required));
        }

        JsonNode fileWith(String key, Object value) {
            ObjectNode file = smallestFile();
            ((ObjectNode) file.at(pointer)).set(key, JSON.valueToTree(value));
            return file;
        }

        /** A keyword of a key's schema, or of one that it refers to. */
        JsonNode keyword(String key, String keyword) {
            JsonNode node = schema.path("properties").path(key);
            while (!node.has(keyword) && node.has("$ref")) {
                node = TREE.at(node.get("$ref").asString().substring(1));
            }
            return node.path(keyword);
        }

        @Override
        public String toString() {
            return backend + " " + pointer;
        }
    }

    static List<Place> places() {
        String any = "onnx.piper.v1";
        List<Place> places = new ArrayList<>(List.of(
                new Place(TREE, Keys.TOP, any, ""),
                new Place(TREE.at("/$defs/gateway"), Keys.GATEWAY, any, "/gateway"),
                new Place(TREE.at("/$defs/pipeline"), Keys.PIPELINE, any, "/pipelines/0"),
                new Place(TREE.at("/$defs/sampling"), Keys.SAMPLING, any, "/pipelines/0/sampling"),
                new Place(TREE.at("/$defs/stage"), Keys.STAGE, any, "/stages/0"),
                new Place(TREE.at("/$defs/resource_budget"), Keys.BUDGET, any, "/stages/0/resource_budget")));
        BackendType.all()
                .forEach((name, type) ->
                        places.add(new Place(TREE.at("/$defs/" + name), type.keys(), name, "/stages/0/backend")));
        return places;
    }

    @ParameterizedTest
    @MethodSource("places")
    void theSchemaAndTheManualHaveTheParsersKeys(Place place) throws IOException {
        String manual = Files.readString(ROOT.resolve("docs/configuration.md"))
                + Files.readString(ROOT.resolve("docs/engines.md"));

        assertThat(place.schema().path("properties").propertyNames()).containsExactlyInAnyOrderElementsOf(place.keys());
        assertThat(place.keys())
                .filteredOn(key -> !manual.contains("`" + key + "`"))
                .isEmpty();
        assertBothRefuse(place.fileWith("colour", 1));
    }

    @ParameterizedTest
    @MethodSource("places")
    void statingADefaultChangesNothing(Place place) {
        DeployFile unstated = acceptedByBoth(place.smallestFile());
        for (String key : place.keys()) {
            JsonNode value = place.keyword(key, "default");
            if (!value.isMissingNode()) {
                assertThat(acceptedByBoth(place.fileWith(key, value))).as(key).isEqualTo(unstated);
            }
            if (place.smallestFile().at(place.pointer()).path(key).isMissingNode()) {
                assertThat(acceptedByBoth(place.fileWith(key, JSON.nullNode()))).isEqualTo(unstated);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("places")
    void boundsAndSpellingsAgree(Place place) {
        for (String key : place.keys()) {
            // Only beside an external thinker may an encoder's stage have max_side.
            if (place.backend().equals("onnx.idefics3.v1") && key.equals("max_side")) {
                continue;
            }
            if (place.keyword(key, "maximum").isNumber()) {
                double least = place.keyword(key, "minimum").asDouble();
                double most = place.keyword(key, "maximum").asDouble();
                acceptedByBoth(place.fileWith(key, place.keyword(key, "minimum")));
                acceptedByBoth(place.fileWith(key, place.keyword(key, "maximum")));
                assertBothRefuse(place.fileWith(key, (long) Math.ceil(least - 1)));
                assertBothRefuse(place.fileWith(key, (long) most + 1));
            }
            place.keyword(key, "examples").forEach(example -> acceptedByBoth(place.fileWith(key, example)));
            if (place.keyword(key, "pattern").isString()) {
                assertBothRefuse(place.fileWith(key, "2 G"));
            }
        }
    }

    @Test
    void everyPipelineInTheExamplesAndTheManualIsValid() throws IOException {
        List<String> files = new ArrayList<>(List.of(Files.readString(ROOT.resolve("examples/deploy.yaml"))));
        for (String page : List.of(
                "docs/configuration.md",
                "docs/engines.md",
                "docs/larger-models.md",
                "docs/filters.md",
                "docs/pipelines.md",
                "docs/first-agent.md")) {
            Pattern.compile("(?s)```yaml\n(.*?)```")
                    .matcher(Files.readString(ROOT.resolve(page)))
                    .results()
                    .map(block -> block.group(1).replace("SHA256", "ab".repeat(32)))
                    .filter(yaml -> yaml.contains("stages:"))
                    .forEach(files::add);
        }

        assertThat(files).hasSizeGreaterThan(3).allSatisfy(yaml -> {
            assertThat(SCHEMA.validate(tree(yaml))).isEmpty();
            assertThat(DeployFile.parse(yaml, ROOT).stages()).isNotEmpty();
        });
    }

    @Test
    void aStageNeedsAKnownBackendAndItsRequiredKeys() {
        Stream.of("{}", "{backend: {}}", "{backend: {name: other.v1}}", "{backend: {name: external.openai.v1}}")
                .forEach(stage -> assertBothRefuse(tree("stages: [" + stage + "]")));
    }

    private static DeployFile acceptedByBoth(JsonNode file) {
        assertThat(SCHEMA.validate(file)).as("%s", file).isEmpty();
        return DeployFile.parse(file.toString(), ROOT);
    }

    private static void assertBothRefuse(JsonNode file) {
        assertThat(SCHEMA.validate(file)).as("%s", file).isNotEmpty();
        assertThatThrownBy(() -> DeployFile.parse(file.toString(), ROOT), "%s", file)
                .isInstanceOf(DeploymentException.class);
    }

    private static JsonNode tree(String yaml) {
        return JSON.valueToTree(new Yaml().<Object>load(yaml));
    }
}
