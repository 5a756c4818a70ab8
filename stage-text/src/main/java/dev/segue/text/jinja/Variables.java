package dev.segue.text.jinja;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The variables of a template, a loop's turn or a macro's call. */
final class Variables {
    /** Far more turns and calls than any prompt that fits needs; it stops a template that never ends. */
    private static final int MAX_SCOPES = 4_000_000;

    private final Map<String, Object> variables = new HashMap<>();
    private final @Nullable Variables outer;
    private final Variables root;
    private int opened;

    Variables() {
        outer = null;
        root = this;
    }

    Variables(Variables outer) {
        this.outer = outer;
        root = outer.root;
        if (++root.opened > MAX_SCOPES) {
            throw new TemplateException("it takes over " + MAX_SCOPES + " steps");
        }
    }

    Object get(String name) {
        Object value = variables.get(name);
        return value != null ? value : outer != null ? outer.get(name) : Absent.UNDEFINED;
    }

    void set(String name, Object value) {
        variables.put(name, value);
    }
}
