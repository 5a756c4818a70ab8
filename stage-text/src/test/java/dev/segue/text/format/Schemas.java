package dev.segue.text.format;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import dev.segue.v1.ReplyFormat;
import java.util.Random;

/** Judges a schema's grammar with a validator that shares no code with it. */
final class Schemas {
    private static final SchemaRegistry REGISTRY = SchemaRegistry.withDefaultDialect(
            SpecificationVersion.DRAFT_2020_12,
            registry -> registry.schemaRegistryConfig(
                    SchemaRegistryConfig.builder().formatAssertionsEnabled(true).build()));

    private Schemas() {}

    static Gbnf grammar(String schema) {
        return new Gbnf(
                ReplyShape.of(ReplyFormat.newBuilder().setJsonSchema(schema).build())
                        .grammar()
                        .orElseThrow());
    }

    static void assertWritesOnlyValid(String schema, Gbnf grammar, int samples) {
        var validator = REGISTRY.getSchema(SchemaJson.parse(schema));
        Random random = new Random(1);
        for (int i = 0; i < samples; i++) {
            String text = grammar.sample(random);
            assertThat(validator.validate(SchemaJson.parse(text)))
                    .as("%s against %s", text, schema)
                    .isEmpty();
        }
    }
}
