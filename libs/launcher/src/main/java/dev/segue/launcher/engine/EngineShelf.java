package dev.segue.launcher.engine;

import dev.segue.models.Disk;
import dev.segue.models.ModelStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;

/** The folder {@code engines} in {@code SEGUE_HOME}. A library appears there by one rename, so readers need no lock. */
record EngineShelf(Path folder) {
    /** The version of this folder's layout. */
    private static final String FORMAT = "v1";

    interface Recipe {
        /** Fills the empty {@code result}. Whatever it leaves in {@code scratch} is deleted. */
        void make(Path result, Path scratch) throws IOException;
    }

    static EngineShelf of(Map<String, String> environment) {
        return new EngineShelf(ModelStore.fromEnvironment(environment)
                .home()
                .resolve("engines")
                .resolve(FORMAT));
    }

    /** The folder of that name, which is made if it is not there. If another thread or process is making it, this waits. */
    Path get(String name, Recipe recipe) {
        Path done = folder.resolve(name);
        if (Files.isDirectory(done)) {
            return done;
        }
        return Disk.exclusively(folder.resolve("." + name + ".lock"), () -> {
            Path draft = folder.resolve("." + name + ".draft");
            try {
                if (!Files.isDirectory(done)) {
                    // Any draft that is here was left by a process that died.
                    Disk.deleteTree(draft);
                    Path result = Files.createDirectories(draft.resolve("result"));
                    recipe.make(result, Files.createDirectory(draft.resolve("scratch")));
                    Disk.syncFiles(result);
                    Files.move(result, done, StandardCopyOption.ATOMIC_MOVE);
                }
                return done;
            } finally {
                Disk.deleteTree(draft);
            }
        });
    }
}
