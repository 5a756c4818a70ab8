package dev.segue.text.jinja;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts a template into tokens, with {@code trim_blocks} and {@code lstrip_blocks} on. */
final class Lexer {
    enum Kind {
        TEXT,
        STRING,
        NUMBER,
        /** A name, an operator or a delimiter. */
        WORD
    }

    record Token(Kind kind, String text) {}

    private static final Pattern OPEN = Pattern.compile("(\\{[{%#])([-+]?)");
    private static final Pattern END_OF_COMMENT = Pattern.compile("([-+]?)(#})");
    private static final Pattern CLOSE = Pattern.compile("\\s*([-+]?)([}%]})");
    private static final Pattern PIECE = Pattern.compile("""
            (?xs) \\s* (?: (?<string> '(?:[^'\\\\]++|\\\\.)*+' | "(?:[^"\\\\]++|\\\\.)*+" )
                | (?<number> \\d+ (?:\\.\\d+)? (?:[eE][-+]?\\d+)? )
                | (?<word> [\\p{L}_][\\p{L}\\w]* | \\*\\* | // | [=!<>]= | [-+*/%~|.,:=<>()\\[\\]{}] ) )""");
    private static final Pattern ESCAPE =
            Pattern.compile("(?s)\\\\(x\\p{XDigit}{2}|u\\p{XDigit}{4}|U\\p{XDigit}{8}|.)");
    private static final Pattern INDENT = Pattern.compile("(?:^|(?<=\\n))[ \\t]+\\z");

    private final String source;
    private final List<Token> tokens = new ArrayList<>();
    private int at;

    private Lexer(String source) {
        this.source = source.replaceAll("\\r\\n?", "\n").replaceFirst("\\n\\z", "");
    }

    static List<Token> tokens(String source) {
        return new Lexer(source).all();
    }

    private List<Token> all() {
        Matcher open = OPEN.matcher(source);
        while (open.find(at)) {
            boolean prints = open.group(1).equals("{{");
            text(open.start(), prints && open.group(2).isEmpty() ? "+" : open.group(2));
            at = open.end();
            Matcher close = open.group(1).equals("{#") ? comment() : tag(open.group(1));
            at = close.end();
            if (close.group(1).equals("-")) {
                at = source.length() - source.substring(at).stripLeading().length();
            } else if (close.group(1).isEmpty() && !prints && source.startsWith("\n", at)) {
                at++;
            }
        }
        text(source.length(), "+");
        return tokens;
    }

    /** {@code sign} is the next tag's: minus strips all space before it, and plus none. */
    private void text(int end, String sign) {
        String text = source.substring(at, end);
        Matcher indent = INDENT.matcher(source).region(at, end).useTransparentBounds(true);
        if (sign.equals("-")) {
            text = text.stripTrailing();
        } else if (sign.isEmpty()
                && indent.find()
                && (indent.start() == 0 || source.charAt(indent.start() - 1) == '\n')) {
            text = source.substring(at, indent.start());
        }
        tokens.add(new Token(Kind.TEXT, text));
    }

    private Matcher comment() {
        Matcher close = END_OF_COMMENT.matcher(source);
        if (!close.find(at)) {
            throw new TemplateException("a comment has no end");
        }
        return close;
    }

    private Matcher tag(String opening) {
        tokens.add(new Token(Kind.WORD, opening));
        Matcher close = CLOSE.matcher(source);
        Matcher piece = PIECE.matcher(source);
        int braces = 0;
        while (braces > 0 || !close.region(at, source.length()).lookingAt()) {
            if (!piece.region(at, source.length()).lookingAt()) {
                throw new TemplateException("it cannot be read at line "
                        + source.substring(0, at).lines().count());
            }
            String text = piece.group().stripLeading();
            braces += text.equals("{") ? 1 : text.equals("}") ? -1 : 0;
            tokens.add(
                    piece.group("string") != null
                            ? new Token(Kind.STRING, unquote(text))
                            : new Token(piece.group("number") != null ? Kind.NUMBER : Kind.WORD, text));
            at = piece.end();
        }
        tokens.add(new Token(Kind.WORD, close.group(2)));
        return close;
    }

    private static String unquote(String literal) {
        return ESCAPE.matcher(literal.substring(1, literal.length() - 1)).replaceAll(escape -> {
            String code = escape.group(1);
            return Matcher.quoteReplacement(
                    code.length() > 2
                            ? Character.toString(Integer.parseInt(code.substring(1), 16))
                            : "btnfr'\"\\\n".contains(code) ? escape.group().translateEscapes() : escape.group());
        });
    }
}
