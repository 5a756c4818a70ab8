package dev.segue.text.format;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * One tool's calls in {@link CallStyle#TAGS}, for both the grammar and the parser. A value is JSON, unless its parameter
 * takes only strings: then it is bare text.
 *
 * @param bare for each parameter whose value is bare text, whether it may also be {@code null}
 */
record TaggedCall(Rule rule, Map<String, Boolean> bare) {
    static final String FUNCTION = "<function=";

    private static final String PARAMETER = "<parameter=";
    private static final String END_OF_NAME = ">\n";
    private static final String END_OF_VALUE = "\n</parameter>\n";
    private static final String END_OF_FUNCTION = "</function>";
    private static final Pattern WRITABLE_NAME = Pattern.compile("[^<>\\n]+");

    /** Empty if the parameters are more than a list of named values, which tags cannot express. */
    static Optional<TaggedCall> of(String tool, List<Schema> parameters, Grammar grammar, JsonGrammar json, int depth) {
        Optional<Constraints> plain = json.plainObject(parameters)
                .filter(object -> object.propertyNames().stream().allMatch(WRITABLE_NAME.asMatchPredicate()));
        if (plain.isEmpty()) {
            return Optional.empty();
        }
        Constraints object = plain.get();
        Map<String, Boolean> bare = new HashMap<>();
        Rule rest = Rule.literal(END_OF_FUNCTION);
        for (String name : object.propertyNames().reversed()) {
            List<Schema> schemas = object.property(name);
            Optional<Rule> text = json.bareString(schemas, END_OF_VALUE.stripTrailing());
            text.ifPresent(_ -> bare.put(name, json.admitsNull(schemas)));
            Rule parameter = grammar.sequence(
                    Rule.literal(PARAMETER + name + END_OF_NAME),
                    text.orElseGet(() -> json.value(schemas, depth - 1)),
                    Rule.literal(END_OF_VALUE));
            rest = grammar.sequence(object.required().contains(name) ? parameter : grammar.optional(parameter), rest);
        }
        Rule rule = grammar.sequence(Rule.literal(FUNCTION + tool + END_OF_NAME), rest);
        return rule.possible() ? Optional.of(new TaggedCall(rule, Map.copyOf(bare))) : Optional.empty();
    }

    /** Each parameter becomes a member of the JSON object once its value is whole. */
    ArgumentReader newReader() {
        return new ArgumentReader() {
            private boolean opened;
            private boolean done;

            @Override
            public int read(StringBuilder held, int from, StringBuilder arguments) {
                int at = from;
                while (!startsWith(held, at, END_OF_FUNCTION)) {
                    int nameEnd = held.indexOf(END_OF_NAME, at + PARAMETER.length());
                    int valueEnd = nameEnd < 0 ? -1 : held.indexOf(END_OF_VALUE, nameEnd + END_OF_NAME.length());
                    if (valueEnd < 0) {
                        return at;
                    }
                    String name = held.substring(at + PARAMETER.length(), nameEnd);
                    String value = held.substring(nameEnd + END_OF_NAME.length(), valueEnd);
                    arguments
                            .append(opened ? ", " : "{")
                            .append(SchemaJson.write(name))
                            .append(": ")
                            .append(asJson(name, value));
                    opened = true;
                    at = valueEnd + END_OF_VALUE.length();
                }
                arguments.append(opened ? "}" : "{}");
                done = true;
                return at + END_OF_FUNCTION.length();
            }

            @Override
            public boolean isDone() {
                return done;
            }
        };
    }

    private String asJson(String name, String value) {
        Boolean nullable = bare.get(name);
        return nullable == null || (nullable && value.equals("null")) ? value : SchemaJson.write(value);
    }

    private static boolean startsWith(StringBuilder text, int at, String prefix) {
        return text.length() - at >= prefix.length()
                && prefix.contentEquals(text.subSequence(at, at + prefix.length()));
    }
}
