package dev.segue.phrasing;

import dev.segue.phrasing.Language.Reading;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads LaTeX in English. A formula spans words, so it must be shown every word in turn. */
final class Formulae {
    /** A formula that is never closed ends after this many words. */
    private static final int MAX_WORDS = 60;

    private static final int MAX_DEPTH = 16;

    /** A dollar opens one only before what no price or shell variable begins with. */
    private static final Pattern OPENS = Pattern.compile(
            "[(*_\"]*(?:\\\\[(\\[]|\\$\\$(?!\\$)|\\$(?=[\\\\(|]|-?[A-Za-z](?![A-Za-z])|[a-z]{2,3}[(^_$]|-?[\\d.]+[a-z]?[\\\\^_$]|\\d+[a-z][-+=]))");

    private static final Pattern ATOM = Pattern.compile(
            "\\^(?:[23](?!\\.?\\d)|\\\\circ|\\{(?:[23]|\\\\circ)})|\\\\[A-Za-z]+|\\\\.|\\$\\$?|\\d+(?:\\.\\d+)?|[A-Za-z]+|\\S");
    private static final Pattern COMMAND = Pattern.compile("\\\\([A-Za-z]+)(?![\\w\\\\.]\\w)");
    private static final Pattern FINAL_MARK = Pattern.compile("([.,;:?])[*_\")]*$");

    private static final Map<String, String> COMMANDS = Abbreviations.table("""
sqrt=the square root of; times=times; cdot=times; div=divided by; pm=plus or minus; mp=minus or plus
le=is at most; leq=is at most; ge=is at least; geq=is at least; ne=is not; neq=is not; approx=is about; sim=is about
equiv=is equivalent to; propto=is proportional to; infty=infinity; to=goes to; rightarrow=goes to; Rightarrow=implies
implies=implies; iff=if and only if; in=in; subset=is a subset of; cup=union; cap=intersection; forall=for all
exists=there exists; sum=the sum; prod=the product; int=the integral; lim=the limit; partial=partial; nabla=del
sin=sine; cos=cosine; tan=tangent; log=log; ln=the natural log of; exp=the exponential of; min=the minimum of
max=the maximum of; ldots=and so on; cdots=and so on; dots=and so on; hbar=H bar; vec=vector; degree=degrees""");

    private static final Pattern GREEK = Pattern.compile(
            "(?i)(?:var)?(alpha|beta|gamma|delta|epsilon|zeta|eta|theta|iota|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau|upsilon|phi|chi|psi|omega)");

    /** What a pair of braces holds. */
    private enum Group {
        PLAIN,
        NUMERATOR,
        TEXT,
        /** Such as the name of an environment. */
        SILENT
    }

    private final Deque<Group> groups = new ArrayDeque<>();
    private Group nextGroup = Group.PLAIN;
    private int wordsLeft;

    /** Whether a subscript and a superscript are the bounds of a sum or an integral. */
    private boolean bounded;

    Optional<Reading> read(Token token) {
        String text = token.written();
        Matcher opening = OPENS.matcher(text);
        if (wordsLeft == 0 && opening.lookingAt()) {
            text = text.substring(opening.end());
            wordsLeft = MAX_WORDS;
        } else if (wordsLeft > 0) {
            wordsLeft--;
        } else if (!hasCommand(text)) {
            return Optional.empty();
        }
        Matcher mark = FINAL_MARK.matcher(text);
        boolean marked = mark.find();
        StringJoiner words = new StringJoiner(" ");
        ATOM.matcher(marked ? text.substring(0, mark.start()) : text)
                .results()
                .map(atom -> say(atom.group()))
                .filter(said -> !said.isEmpty())
                .forEach(words::add);
        if (wordsLeft == 0) {
            groups.clear();
        }
        return Optional.of(new Reading(words.toString(), marked ? mark.group(1) : "", false));
    }

    /** A known command is LaTeX even without its dollars, unless it is part of a path. */
    private static boolean hasCommand(String text) {
        Matcher command = COMMAND.matcher(text);
        return command.lookingAt()
                && (command.group(1).endsWith("frac")
                        || COMMANDS.containsKey(command.group(1))
                        || GREEK.matcher(command.group(1)).matches());
    }

    private String say(String atom) {
        String words = switch (atom) {
            case "$", "$$", "\\)", "\\]" -> close();
            case "{" -> open();
            case "}" -> groups.poll() == Group.NUMERATOR ? "over" : "";
            case "^" -> bounded ? endBounds("to") : "to the power of";
            case "_" -> bounded ? "from" : "sub";
            case "-" -> "minus";
            case "/" -> "over";
            case "*" -> wordsLeft > 0 ? "times" : "";
            case "'" -> "prime";
            case "!" -> wordsLeft > 0 ? "factorial" : "";
            case "&" -> "";
            case "\\%" -> "percent";
            default -> other(atom);
        };
        return groups.contains(Group.SILENT) ? "" : words;
    }

    private String other(String atom) {
        char first = atom.charAt(0);
        if (first == '^') {
            String power = atom.replaceAll("[\\^{}]", "");
            return power.length() > 1
                    ? "degrees"
                    : bounded ? endBounds("to " + Numbers.decimal(power)) : power.equals("2") ? "squared" : "cubed";
        } else if (first == '\\') {
            return command(atom.substring(1));
        } else if (first >= '0' && first <= '9') {
            return Numbers.decimal(atom);
        } else if (first < 128 && Character.isLetter(first)) {
            return groups.contains(Group.TEXT) || atom.length() > 3 ? atom : Abbreviations.letters(atom);
        }
        return Symbols.spell(atom);
    }

    private String command(String name) {
        nextGroup = name.endsWith("frac")
                ? Group.NUMERATOR
                : name.matches("text.*|mathrm|operatorname|mbox")
                        ? Group.TEXT
                        : name.matches("begin|end|label|color|hspace") ? Group.SILENT : Group.PLAIN;
        bounded |= name.matches("sum|prod|int");
        Matcher greek = GREEK.matcher(name);
        return greek.matches() ? greek.group(1).toLowerCase(Locale.ROOT) : COMMANDS.getOrDefault(name, "");
    }

    private String open() {
        if (groups.size() < MAX_DEPTH) {
            groups.push(nextGroup);
        }
        nextGroup = Group.PLAIN;
        return "";
    }

    private String endBounds(String words) {
        bounded = false;
        return words;
    }

    private String close() {
        wordsLeft = 0;
        bounded = false;
        groups.clear();
        return "";
    }
}
