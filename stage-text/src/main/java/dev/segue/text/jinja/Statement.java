package dev.segue.text.jinja;

interface Statement {
    enum Flow {
        ON,
        BREAK,
        CONTINUE
    }

    Flow run(Variables scope, StringBuilder out);

    default String capture(Variables scope) {
        StringBuilder out = new StringBuilder();
        run(scope, out);
        return out.toString();
    }
}
