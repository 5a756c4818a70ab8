package dev.segue.text.format;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes JSON strings. */
final class StringGrammar {
    private static final Rule QUOTE = Rule.literal("\"");
    private static final String ESCAPED = "\"\\\n\r\t";
    private static final CharSet BARE =
            CharSet.TEXT.minus(CharSet.between(0, 0x1F).plus(CharSet.of(ESCAPED)));

    /** A long string is counted in blocks of this many characters, which keeps its unrolled grammar small. */
    private static final int BLOCK = 256;

    private final Grammar grammar;
    private final Effort effort;
    private final Map<StringShape, Rule> known = new HashMap<>();

    StringGrammar(Grammar grammar, Effort effort) {
        this.grammar = grammar;
        this.effort = effort;
    }

    Rule of(StringShape shape) {
        return known.computeIfAbsent(shape, _ -> {
            Rule body = shape.onlyLength()
                    ? ofLength(shape.minLength(), shape.maxLength())
                    : grammar.matching(shape.toAutomaton(BARE.plus(CharSet.of(ESCAPED)), effort), this::spell);
            return grammar.sequence(QUOTE, body, QUOTE);
        });
    }

    /** Without quotes or escapes, and never holding {@code end}. */
    Rule bare(StringShape shape, String end) {
        // Following all of `end` multiplies the states of a shape that has many already, so such a one avoids its
        // start.
        boolean simple = shape.onlyLength() && shape.minLength() <= 1 && shape.maxLength() == Grammar.UNBOUNDED;
        StringShape within = shape.without(Regex.literal(simple ? end : end.substring(0, 2)));
        return grammar.matching(within.toAutomaton(BARE.plus(CharSet.of(ESCAPED)), effort), Rule::oneOf);
    }

    private Rule ofLength(int min, int max) {
        Rule character = anyCharacter();
        if (max == Grammar.UNBOUNDED || max - min < 2 * BLOCK) {
            return grammar.repeat(character, min, max);
        }
        int blocks = Math.min((max - min) / BLOCK - 1, Constraints.MAX_COUNT);
        return grammar.sequence(
                grammar.repeat(character, min, min),
                grammar.repeat(grammar.repeat(character, BLOCK, BLOCK), 0, blocks),
                grammar.repeat(character, 0, BLOCK + (max - min) % BLOCK));
    }

    /** Surrogates are escaped only in pairs, since many parsers refuse half of one. */
    private Rule anyCharacter() {
        Rule hex = chars("0123456789abcdefABCDEF");
        Rule plane = grammar.oneOf(
                grammar.sequence(chars("0123456789abcefABCEF"), hex),
                grammar.sequence(chars("dD"), chars("01234567")),
                grammar.sequence(
                        chars("dD"), chars("89abAB"), hex, hex, Rule.literal("\\u"), chars("dD"), chars("cdefCDEF")));
        Rule escape = grammar.oneOf(chars("\"\\/bfnrt"), grammar.sequence(Rule.literal("u"), plane, hex, hex));
        return grammar.oneOf(Rule.oneOf(BARE), grammar.sequence(Rule.literal("\\"), escape));
    }

    private Rule spell(CharSet chars) {
        List<Rule> ways = new ArrayList<>(List.of(Rule.oneOf(chars.minus(CharSet.of(ESCAPED)))));
        ESCAPED.chars().filter(chars::contains).forEach(escaped -> {
            String quoted = SchemaJson.write(Character.toString(escaped));
            ways.add(Rule.literal(quoted.substring(1, quoted.length() - 1)));
        });
        return grammar.oneOf(ways);
    }

    private static Rule chars(String chars) {
        return Rule.oneOf(CharSet.of(chars));
    }
}
