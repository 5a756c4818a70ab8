package dev.segue.deployment.process;

import dev.segue.models.ModelStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A service's own side of its JDK AOT cache: it says whether the cache was loaded, and vouches for what it recorded. */
public final class StartupCache {
    /** Starts the line that a JVM logs if it loaded its cache. */
    public static final String LOADED = "AOT cache loaded";

    /** Starts the line that it logs otherwise. */
    public static final String NOT_LOADED = "AOT cache not loaded";

    /** The cache that the launcher gave this JVM. */
    public static final String CACHE_PROPERTY = "segue.aot.cache";

    /** Where this JVM lists the classes that it loads, for want of a cache. */
    public static final String RECORDING_PROPERTY = "segue.aot.recording";

    /** Why the launcher gave it no cache. */
    public static final String ABSENCE_PROPERTY = "segue.aot.absence";

    /** Added to a recording's name once its JVM is ready. A start that failed would make a poor cache. */
    public static final String USABLE_SUFFIX = ".classes";

    private static final Logger LOG = LoggerFactory.getLogger(StartupCache.class);

    private StartupCache() {}

    public static Path defaultFolder(Map<String, String> environment) {
        return ModelStore.fromEnvironment(environment).home().resolve("aot");
    }

    /** Whether this JVM was given a cache, or is recording for one. */
    public static boolean isManaged() {
        return System.getProperty(CACHE_PROPERTY) != null || System.getProperty(RECORDING_PROPERTY) != null;
    }

    static void serviceIsReady() {
        String cache = System.getProperty(CACHE_PROPERTY);
        try {
            if (cache == null) {
                LOG.info(
                        "{}: {}", NOT_LOADED, System.getProperty(ABSENCE_PROPERTY, "not started by the segue command"));
                keep(System.getProperty(RECORDING_PROPERTY));
            } else if (System.getProperty("java.vm.info", "").contains("sharing")) {
                // A JVM that rejects the cache it was given does not turn to the JDK's own, and shares nothing.
                LOG.info("{}: {}", LOADED, cache);
            } else {
                LOG.warn("{}: {} is stale or damaged, and will be made again", NOT_LOADED, cache);
                Files.deleteIfExists(Path.of(cache));
            }
        } catch (IOException e) {
            LOG.warn("The AOT cache cannot be updated: {}", e.toString());
        }
    }

    /** The JVM has the file open, and goes on writing to it under its new name. */
    private static void keep(@Nullable String recording) throws IOException {
        if (recording != null && Files.exists(Path.of(recording))) {
            Files.move(Path.of(recording), Path.of(recording + USABLE_SUFFIX));
        }
    }
}
