package dev.segue.text.jinja;

import dev.segue.text.jinja.Lexer.Kind;
import dev.segue.text.jinja.Lexer.Token;
import java.util.List;
import java.util.stream.IntStream;

/** The parsers' place in a template. */
final class Tokens {
    private static final Token END = new Token(Kind.WORD, "the end");

    private final List<Token> tokens;
    private int at;

    Tokens(List<Token> tokens) {
        this.tokens = tokens;
    }

    boolean ended() {
        return at >= tokens.size();
    }

    Token peek(int ahead) {
        return at + ahead < tokens.size() ? tokens.get(at + ahead) : END;
    }

    Token next() {
        if (ended()) {
            throw new TemplateException("it ends too soon");
        }
        return tokens.get(at++);
    }

    /** Whether these very words come next. */
    boolean sees(String... words) {
        return IntStream.range(0, words.length).allMatch(i -> peek(i).equals(new Token(Kind.WORD, words[i])));
    }

    boolean take(String... words) {
        boolean seen = sees(words);
        at += seen ? words.length : 0;
        return seen;
    }

    void expect(String... words) {
        if (!take(words)) {
            throw new TemplateException(
                    "'%s' stands where '%s' should".formatted(peek(0).text(), String.join(" ", words)));
        }
    }

    boolean seesName() {
        return !ended()
                && peek(0).kind() == Kind.WORD
                && Character.isJavaIdentifierStart(peek(0).text().charAt(0));
    }

    String name() {
        if (!seesName()) {
            throw new TemplateException("'%s' stands where a name should".formatted(peek(0).text()));
        }
        return next().text();
    }

    /** Reads items with commas between them, and then {@code closing}. */
    void list(String closing, Runnable item) {
        while (!take(closing)) {
            item.run();
            if (!sees(closing)) {
                expect(",");
            }
        }
    }
}
