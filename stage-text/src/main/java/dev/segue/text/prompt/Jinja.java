package dev.segue.text.prompt;

import dev.segue.proto.SegueException;
import dev.segue.text.jinja.Template;
import dev.segue.text.jinja.TemplateException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A chat template's source, as far as it can be run. */
final class Jinja {
    private static final Logger log = LoggerFactory.getLogger(Jinja.class);

    private final Optional<Template> template;

    Jinja(String source) {
        template = parse(source);
    }

    /** Fails with an invalid request if the template refuses the variables or cannot be run on them. */
    String render(Map<String, ?> variables) {
        try {
            return template.orElseThrow(
                            () -> SegueException.invalid("messages", "The model's chat template is not Jinja."))
                    .render(variables, LocalDate.now(ZoneId.systemDefault()));
        } catch (TemplateException e) {
            String verb = e.isRefusal() ? "refuses" : "fails on";
            throw SegueException.invalid(
                    "messages", "The model's chat template " + verb + " this conversation: " + e.getMessage());
        }
    }

    private static Optional<Template> parse(String source) {
        try {
            return Optional.of(new Template(source));
        } catch (TemplateException e) {
            log.warn("The model's chat template cannot be parsed: {}", e.getMessage());
            return Optional.empty();
        }
    }
}
