package dev.segue.text.jinja;

import java.util.List;
import java.util.Map;

/** Those of one call. */
record Arguments(List<Object> positional, Map<String, Object> named) {
    /** A macro or a global function. */
    interface Callee {
        Object call(Arguments arguments);
    }

    Object get(int index, String name, Object otherwise) {
        return index < positional.size() ? positional.get(index) : named.getOrDefault(name, otherwise);
    }

    Object get(int index) {
        return positional.get(index);
    }

    String text(int index) {
        return (String) positional.get(index);
    }

    boolean flag(int index, String name) {
        return Values.isTrue(get(index, name, false));
    }

    Arguments from(int index) {
        return new Arguments(positional.subList(index, positional.size()), named);
    }
}
