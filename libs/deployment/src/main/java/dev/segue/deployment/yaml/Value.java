package dev.segue.deployment.yaml;

import dev.segue.deployment.ByteSizes;
import dev.segue.deployment.DeploymentException;
import java.io.File;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * One value in the file, which knows its key and its line. The key decides how a scalar is read, not YAML's guess at
 * its type: a hash of digits stays text, and a quoted number is still a number.
 */
public record Value(Source source, String key, Node node, boolean secret) {
    private static final Pattern DURATION = Pattern.compile("(\\d{1,9}(?:\\.\\d{1,9})?) *(ms|s|m|min|h|)");
    private static final Duration MAX_DURATION = Duration.ofDays(30);

    public Value(Source source, String key, Node node) {
        this(source, key, node, false);
    }

    /** For a place where a key may have been put by mistake. Messages then do not quote it. */
    public Value asSecret() {
        return new Value(source, key, node, true);
    }

    public boolean isNull() {
        return node.getTag().equals(Tag.NULL);
    }

    public boolean isList() {
        return node instanceof SequenceNode;
    }

    public String text() {
        return scalar("text");
    }

    /** Text that says something, without the space around it. */
    public String word() {
        String word = text().strip();
        if (word.isEmpty()) {
            throw error(key + " must not be empty.");
        }
        return word;
    }

    public String matching(String regex, String expected) {
        String word = scalar(expected).strip();
        if (!word.matches(regex)) {
            throw mustBe(expected);
        }
        return word;
    }

    /** Such as {@code pt-BR}. */
    public String languageTag() {
        return matching("[A-Za-z]{2,3}([-_][A-Za-z0-9]+)*", "a language's code, such as en")
                .replace('_', '-');
    }

    public String sha256() {
        String hash = matching("(?i)(sha256:)?[0-9a-f]{64}", "a SHA-256 of 64 hexadecimal digits");
        return hash.substring(hash.length() - 64).toLowerCase(Locale.ROOT);
    }

    public boolean flag() {
        return matching("(?i)true|yes|on|false|no|off", "true or false").matches("(?i)true|yes|on");
    }

    public long number(long min, long max) {
        String expected = "a whole number from " + min + " to " + max;
        String digits = matching("\\d[\\d_]{0,17}(\\.0)?", expected);
        long number = Long.parseLong(digits.replace("_", "").replace(".0", ""));
        if (number < min || number > max) {
            throw mustBe(expected);
        }
        return number;
    }

    public double fraction(double min, double max) {
        String expected = "a number from " + min + " to " + max;
        double number =
                Double.parseDouble(matching("[-+]?(\\d{1,9}\\.?\\d{0,17}|\\.\\d{1,17})([eE][-+]?\\d{1,2})?", expected));
        if (number < min || number > max) {
            throw mustBe(expected);
        }
        return number;
    }

    public long bytes(long min) {
        String expected = "a number of bytes or a size such as 512MiB or 2GiB";
        long bytes = ByteSizes.parse(scalar(expected)).orElseThrow(() -> mustBe(expected));
        if (bytes < min) {
            throw mustBe("at least " + ByteSizes.format(min));
        }
        return bytes;
    }

    public Duration duration() {
        String expected = "a number of seconds or a time such as 500ms, 90s or 5m, above zero and up to 30 days";
        Matcher match = DURATION.matcher(scalar(expected).strip());
        if (!match.matches()) {
            throw mustBe(expected);
        }
        long unitMs = switch (match.group(2)) {
            case "ms" -> 1;
            case "m", "min" -> 60_000;
            case "h" -> 3_600_000;
            default -> 1000;
        };
        Duration duration = Duration.ofMillis(Math.round(Double.parseDouble(match.group(1)) * unitMs));
        if (duration.isZero() || duration.compareTo(MAX_DURATION) > 0) {
            throw mustBe(expected);
        }
        return duration;
    }

    public int wholeSeconds() {
        Duration duration = duration();
        if (duration.toMillisPart() != 0) {
            throw mustBe("a whole number of seconds");
        }
        return (int) duration.toSeconds();
    }

    /** An absolute path. A relative one starts from the file's folder, and {@code ~} is the user's home. */
    public Path path() {
        String word = word();
        try {
            return word.startsWith("~/")
                    ? Path.of(System.getProperty("user.home"), word.substring(2))
                    : source.baseDir().resolve(word).normalize();
        } catch (InvalidPathException e) {
            throw error(key + " is not a path that this system can use: " + e.getReason() + ".");
        }
    }

    /** A message never quotes it, since it may hold a secret. */
    public URI url() {
        DeploymentException wrong = error(key + " must be an http or https URL, without a user or a password.");
        URI url;
        try {
            url = new URI(word());
        } catch (URISyntaxException _) {
            throw wrong;
        }
        if (!List.of("http", "https").contains(String.valueOf(url.getScheme()))
                || url.getHost() == null
                || url.getUserInfo() != null) {
            throw wrong;
        }
        return url;
    }

    /** The key itself, for a mapping whose keys are data. */
    public Value keyAsValue() {
        return new Value(
                source, key, new ScalarNode(Tag.STR, key, node.getStartMark(), node.getEndMark(), ScalarStyle.PLAIN));
    }

    public boolean existsBesideFile() {
        return new File(source.baseDir().toFile(), word()).exists();
    }

    /** A list's items. One value alone counts as a list of one. */
    public List<Value> items() {
        return node instanceof SequenceNode list
                ? list.getValue().stream()
                        .map(item -> new Value(source, key, item))
                        .toList()
                : List.of(this);
    }

    public Section section() {
        if (node instanceof MappingNode mapping) {
            return new Section(this, mapping);
        }
        throw mustBe("a mapping of keys to values");
    }

    /** The file and the line, to open a message. */
    public String place() {
        return source.place(node.getStartMark());
    }

    public DeploymentException error(String message) {
        return new DeploymentException(place() + ": " + message);
    }

    public DeploymentException mustBe(String expected) {
        String found = switch (node) {
            case ScalarNode scalar -> isNull() ? "empty" : secret ? "what is written there" : quote(scalar.getValue());
            case SequenceNode _ -> "a list";
            default -> "a mapping";
        };
        return error(key + " must be " + expected + ", not " + found + ".");
    }

    public static String quote(String text) {
        String line = text.replaceAll("\\p{Cc}", " ");
        return "'" + (line.length() > 80 ? line.substring(0, 77) + "..." : line) + "'";
    }

    private String scalar(String expected) {
        if (node instanceof ScalarNode scalar && !isNull()) {
            return scalar.getValue();
        }
        throw mustBe(expected);
    }
}
