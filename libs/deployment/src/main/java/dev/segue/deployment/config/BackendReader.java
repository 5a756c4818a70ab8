package dev.segue.deployment.config;

import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.BackendType;
import dev.segue.deployment.yaml.Section;
import dev.segue.deployment.yaml.Spelling;
import dev.segue.deployment.yaml.Value;
import java.util.List;
import java.util.Map;

/** Finds the type of a stage's {@code backend}, and has that read it. */
final class BackendReader {
    private BackendReader() {}

    /** {@code beside} has the settings of every stage that shares a pipeline with this one. */
    static Backend read(Section settings, List<Section> beside) {
        BackendType type = typeOf(settings);
        return type.read(
                settings.allowing(type.keys(), "for backend " + type.name()),
                role -> beside.stream()
                        .filter(other -> typeOf(other).role() == role)
                        .map(other -> read(other, List.of()))
                        .toList());
    }

    private static BackendType typeOf(Section settings) {
        Map<String, BackendType> types = BackendType.all();
        if (settings.find("name").isEmpty()) {
            settings.allowing(
                    types.values().stream()
                            .flatMap(type -> type.keys().stream())
                            .distinct()
                            .toList(),
                    "under backend");
        }
        Value value = settings.require("name");
        BackendType type = types.get(value.word());
        if (type == null) {
            throw value.error("unknown backend " + Value.quote(value.word()) + ". "
                    + Spelling.nearest(value.word(), types.keySet())
                            .map(near -> "Did you mean '" + near + "'?")
                            .orElse("The backends are " + String.join(", ", types.keySet()) + "."));
        }
        return type;
    }
}
