package dev.segue.text.jinja;

import java.time.LocalDate;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.Supplier;

/** A parsed template. Any thread may use it. */
public final class Template {
    private final Statement body;

    /** Fails with a {@link TemplateException} if the source is not Jinja. */
    public Template(String source) {
        body = guarded(() -> new Statements(new Tokens(Lexer.tokens(source))).template());
    }

    /**
     * Writes the template out.
     *
     * @param variables maps, lists, strings, numbers, booleans and nulls, which it does not change
     * @param today what {@code strftime_now} writes
     */
    public String render(Map<String, ?> variables, LocalDate today) {
        return guarded(() -> {
            Variables scope = new Variables();
            Globals.define(scope, today);
            variables.forEach((name, value) -> scope.set(name, Values.of(value)));
            return body.capture(scope);
        });
    }

    /** A value of the wrong type, a missing argument and endless recursion are all the template's faults. */
    private static <T> T guarded(Supplier<T> work) {
        try {
            return work.get();
        } catch (ClassCastException
                | IndexOutOfBoundsException
                | NoSuchElementException
                | ArithmeticException
                | IllegalArgumentException
                | StackOverflowError e) {
            throw new TemplateException(e.toString());
        }
    }
}
