package dev.segue.launcher;

import dev.segue.models.ModelStore;
import java.nio.file.Path;
import java.util.Map;

/** {@code SEGUE_HOME}, for a program that keeps files there and loads no model. */
public final class Home {
    private Home() {}

    public static Path of(Map<String, String> environment) {
        return ModelStore.fromEnvironment(environment).home();
    }
}
