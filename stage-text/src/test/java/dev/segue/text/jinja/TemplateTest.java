package dev.segue.text.jinja;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class TemplateTest {
    private static final LocalDate TODAY = LocalDate.of(2025, 3, 9);

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            {{ ' a b '.strip().split(' ')[-1] }} => b
            {{ 'x.y.z'.split('.')|length }}{{ '--a-'.lstrip('-').rstrip('-') }} => 3a
            {% if 'abc'.startswith('ab') and not 'abc'.endswith(('x', 'y')) %}yes{% endif %} => yes
            {% for n in items[1:] %}{{ loop.index0 }}{{ n }}{% endfor %} => 0b1c
            {% for n in items[::-1] %}{{ n }}{% endfor %} => cba
            {% set ns = namespace(n=0) %}{% for i in items %}{% set ns.n = ns.n + 1 %}{% endfor %}{{ ns.n }} => 3
            {{ 'a' + ' b ' | trim + 'c' }} => abc
            {{ 'x' if missing is not defined else 'y' }}{{ 'z' if missing is none }} => x
            {% if (items[0] == 'a') != (0 % 2 == 0) %}odd{% else %}even{% endif %} => even
            {{ {'k': items, 'j': '<é>'}['k'] | tojson }}{{ '<é>' | tojson }} => ["a", "b", "c"]"<é>"
            {{ '{"a": {"b": 1}}' }} => {"a": {"b": 1}}
            {% set ns = namespace(last=items|length - 1) %}{{ ns.last }} => 2
            {{ not items is defined }} {{ 1 < 2 < 2 }} {{ -7 // 2 }} {{ 7 / 2 }} {{ none }} => False False -4 3.5 None
            {% set x = 1 %}{% for i in items %}{% set x = 2 %}{% endfor %}{{ x }} => 1
            {% for i in items if i != 'a' %}{{ loop.length }}{% break %}{% else %}none{% endfor %} => 2
            {{ items[:1 + 1] }} {{ 'abc'[-2:] }} {{ items[9] is defined }} => ['a', 'b'] bc False
            {{ strftime_now('%d %b %Y') }} => 09 Mar 2025
            {% generation %}a{% endgeneration %} => a
            """)
    void pythonsIdiomsWork(String template, String expected) {
        assertThat(render(template)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{% if items %}",
                "{{ 'a }}",
                "{% endfor %}",
                "{% include '/etc/hostname' %}",
                "{{ items.getClass() }}",
                "{{ missing.role }}",
                "{{ 'a' + 1 }}",
                "{{ 'a' * 1000000000 }}",
                "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}",
                "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}"
            })
    void aFaultyTemplateEndsWithAnError(String template) {
        assertThatExceptionOfType(TemplateException.class).isThrownBy(() -> render(template));
    }

    /** llama.cpp's source has the templates of some seventy published models. */
    @TestFactory
    @Tag("models")
    Stream<DynamicTest> publishedTemplatesGiveWhatJinja2Gives() throws IOException {
        assumeTrue(System.getenv("SEGUE_LLAMA_SOURCE") != null, "SEGUE_LLAMA_SOURCE is not set");
        Path folder = Path.of(System.getenv("SEGUE_LLAMA_SOURCE"), "models", "templates");
        Process python = new ProcessBuilder(
                        "python",
                        System.getProperty("segue.root") + "/scripts/reference/templates.py",
                        folder.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        JsonNode cases = JsonMapper.shared().readTree(python.getInputStream());

        assertThat(cases).hasSizeGreaterThan(150);
        return cases.valueStream()
                .map(each -> dynamicTest(each.get("file") + " " + each.get("name"), () -> {
                    Template template = new Template(
                            Files.readString(folder.resolve(each.get("file").asString())));
                    Map<String, Object> variables =
                            JsonMapper.shared().convertValue(each.get("variables"), new TypeReference<>() {});
                    assertThat(template.render(variables, TODAY))
                            .isEqualTo(each.get("prompt").asString());
                }));
    }

    private static String render(String template) {
        return new Template(template).render(Map.of("items", List.of("a", "b", "c")), TODAY);
    }
}
