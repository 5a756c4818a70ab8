package dev.segue.deployment.yaml;

import dev.segue.deployment.DeploymentException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.Tag;

/** A mapping in the file. A key whose value is null counts as left out. */
public final class Section {
    private final Value self;
    private final Map<String, Value> keys = new LinkedHashMap<>();
    private final Map<String, Value> values = new LinkedHashMap<>();

    Section(Value self, MappingNode node) {
        this.self = self;
        for (NodeTuple entry : node.getValue()) {
            Value key = new Value(self.source(), "a key", entry.getKeyNode());
            String name = key.text();
            if (keys.put(name, key) != null) {
                throw key.error(Value.quote(name) + " is given twice.");
            }
            values.put(name, new Value(self.source(), name, entry.getValueNode()));
        }
    }

    /** Refuses any other key. Call it first, so that a misspelt key is reported as that and not as a missing one. */
    public Section allowing(Collection<String> known, String where) {
        keys.forEach((name, key) -> {
            if (!known.contains(name)) {
                throw key.error("unknown key " + Value.quote(name) + " " + where + ". " + advice(name, known));
            }
        });
        return this;
    }

    public Optional<Value> find(String key) {
        return Optional.ofNullable(values.get(key)).filter(value -> !value.isNull());
    }

    /** Whether the key is written, even without a value. */
    public boolean has(String key) {
        return values.containsKey(key);
    }

    public Value require(String key) {
        return find(key).orElseThrow(() -> error(key + " is required."));
    }

    public String text(String key, String fallback) {
        return find(key).map(Value::text).orElse(fallback);
    }

    public int number(String key, int min, int max, int fallback) {
        return find(key).map(value -> (int) value.number(min, max)).orElse(fallback);
    }

    public long bytes(String key, long min, long fallback) {
        return find(key).map(value -> value.bytes(min)).orElse(fallback);
    }

    public <T> List<T> list(String key, Function<Value, T> reader) {
        return find(key).map(Value::items).orElse(List.of()).stream()
                .map(reader)
                .toList();
    }

    /** A mapping whose keys the user chooses, such as pools or file names. */
    public <T> Map<String, T> map(String key, Function<Value, T> reader) {
        Map<String, T> result = new LinkedHashMap<>();
        find(key).ifPresent(value -> value.section().values.forEach((k, v) -> result.put(k, reader.apply(v))));
        return result;
    }

    public String place() {
        return self.place();
    }

    public DeploymentException error(String message) {
        return self.error(message);
    }

    /** The key's value, or {@code fallback} as if it had been written there. */
    public Value wordOr(String key, String fallback) {
        Node at = self.node();
        return find(key)
                .orElseGet(() -> new Value(
                        self.source(),
                        key,
                        new ScalarNode(
                                Tag.STR,
                                fallback,
                                at.getStartMark(),
                                at.getEndMark(),
                                DumperOptions.ScalarStyle.PLAIN)));
    }

    private String advice(String key, Collection<String> known) {
        Optional<String> nearest = Spelling.nearest(key, known);
        return self.source()
                .homes()
                .apply(key)
                .map(home -> "It belongs " + home + "."
                        + nearest.map(near -> " Or did you mean '" + near + "'?")
                                .orElse(""))
                .or(() -> nearest.map(near -> "Did you mean '" + near + "'?"))
                .orElse("The keys here are " + String.join(", ", known) + ".");
    }
}
