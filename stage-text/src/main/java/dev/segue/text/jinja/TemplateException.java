package dev.segue.text.jinja;

/** A template cannot be parsed, fails on its variables, or refuses them. */
public final class TemplateException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final boolean refusal;

    TemplateException(String message) {
        this(message, false);
    }

    TemplateException(String message, boolean refusal) {
        super(message);
        this.refusal = refusal;
    }

    /** Whether the template itself called {@code raise_exception}. */
    public boolean isRefusal() {
        return refusal;
    }
}
