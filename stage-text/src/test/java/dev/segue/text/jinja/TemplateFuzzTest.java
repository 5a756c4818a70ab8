package dev.segue.text.jinja;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class TemplateFuzzTest {
    private static final Map<String, ?> VARIABLES =
            Map.of("m", List.of(Map.of("role", "user", "content", "a b"), Map.of("n", 2.5)));

    static Stream<Arguments> seeds() {
        return Stream.of(
                        "{% for x in m if x.role is defined %}{{ x.content.split(' ')[::-1]|join(',')|upper }}{% else %}-{% endfor %}",
                        "{%- set ns = namespace(n=1) -%}{% set ns.n = ns.n * 3 // 2 %}{{ range(ns.n)|list|tojson(indent=2) }}{# c #}",
                        "{% macro f(a, b='x') %}{{ a ~ b if a else none }}{% endmacro %}{{ f(m[1]['n'])|replace('2', '3')|int }}",
                        "{{ m|selectattr('role', 'equalto', 'user')|map(attribute='content')|first|trim|length }}{{ strftime_now('%d %b') }}",
                        "{% set t %}a{% endset %}{% for k, v in {'a': (1, t)}|dictsort %}{{ loop.last and k not in v }}{% endfor %}")
                .map(source -> Arguments.of((Object) source.getBytes(UTF_8)));
    }

    @MethodSource("seeds")
    @FuzzTest
    void anyTemplateRendersAlikeTwiceOrIsRefused(byte[] bytes) {
        LocalDate today = LocalDate.of(2025, 3, 9);
        try {
            Template template = new Template(new String(bytes, UTF_8));
            assertThat(template.render(VARIABLES, today)).isEqualTo(template.render(VARIABLES, today));
        } catch (TemplateException refused) {
            assertThat(refused.getMessage()).isNotNull();
        }
    }
}
