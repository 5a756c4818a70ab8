package dev.segue.text.format;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** What a schema asks of a string: patterns, formats and a length in code points. */
record StringShape(List<Regex.Test> patterns, List<StringFormat> formats, int minLength, int maxLength) {
    static StringShape of(Constraints constraints, Effort effort) {
        List<Regex.Test> patterns = new ArrayList<>();
        constraints.all("pattern", JsonNode::isString, "a string").forEach(pattern -> {
            effort.spend(10L * pattern.stringValue().length());
            patterns.addAll(RegexParser.parse(pattern.stringValue()));
        });
        List<StringFormat> formats = constraints
                .all("format", JsonNode::isString, "a string")
                .flatMap(name -> StringFormat.named(name.stringValue()).stream())
                .toList();
        return new StringShape(patterns, formats, constraints.atLeast("minLength"), constraints.atMost("maxLength"));
    }

    StringShape except(List<String> texts) {
        return texts.isEmpty()
                ? this
                : without(Regex.sequence(Regex.Anchor.START, Regex.anyLiteral(texts), Regex.Anchor.END));
    }

    /** This shape, less the strings that hold a match. */
    StringShape without(Regex forbidden) {
        List<Regex.Test> more = new ArrayList<>(patterns);
        more.add(new Regex.Test(forbidden, false));
        return new StringShape(more, formats, minLength, maxLength);
    }

    boolean onlyLength() {
        return patterns.isEmpty() && formats.isEmpty();
    }

    /** Judges a value that the schema lists. Its author vouches for its format, of which we write only a part. */
    boolean admits(String text, Effort effort) {
        int[] points = text.codePoints().toArray();
        Nfa nfa = new Nfa(patterns, effort);
        Optional<BitSet> position = nfa.start();
        for (int point : points) {
            position = position.flatMap(nodes -> nfa.step(nodes, point));
        }
        return points.length >= minLength
                && points.length <= maxLength
                && position.isPresent()
                && nfa.accepts(position.get(), points.length == 0);
    }

    Automaton toAutomaton(CharSet alphabet, Effort effort) {
        List<Regex.Test> tests = new ArrayList<>(patterns);
        formats.forEach(format -> tests.addAll(format.tests()));
        boolean shortEnough =
                maxLength == Grammar.UNBOUNDED || formats.stream().anyMatch(format -> format.longest() <= maxLength);
        int counted = shortEnough ? Grammar.UNBOUNDED : Math.min(maxLength, Constraints.MAX_COUNT);
        return Automaton.of(tests, alphabet, minLength, counted, effort);
    }
}
