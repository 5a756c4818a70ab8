package dev.segue.models;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The models under {@code SEGUE_HOME}: downloaded once and prepared once, however many threads and processes ask.
 * Everything here fails with {@link ModelException}.
 */
public final class ModelStore {
    /** Starts the line that is logged when a model is really prepared, and at no other time. */
    public static final String PREPARING = "Preparing model";

    /** The version of the store's layout and of every JSON file that it writes. */
    static final int FORMAT = 1;

    private static final Logger LOG = LoggerFactory.getLogger(ModelStore.class);

    private final Path home;
    private final Map<String, String> environment;
    private final HuggingFaceCache cache;
    private final Digests digests;

    private ModelStore(Map<String, String> environment) {
        Path userHome = Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")));
        this.environment = environment;
        this.home = Path.of(environment.getOrDefault(
                        "SEGUE_HOME", userHome.resolve(".cache/segue").toString()))
                .toAbsolutePath();
        this.cache = HuggingFaceCache.of(environment, userHome);
        this.digests = new Digests(home.resolve("models/digests"));
    }

    /** Whether the environment forbids downloads. */
    public static boolean isOffline(Map<String, String> environment) {
        return HubConnection.isOffline(environment);
    }

    public static ModelStore fromEnvironment() {
        return fromEnvironment(System.getenv());
    }

    /** A variable that is empty counts as unset. Nothing is read or written yet. */
    public static ModelStore fromEnvironment(Map<String, String> environment) {
        Map<String, String> set = new HashMap<>(environment);
        set.values().removeIf(String::isBlank);
        return new ModelStore(set);
    }

    /** {@code SEGUE_HOME}. The store itself keeps to the folder {@code models} in it. */
    public Path home() {
        return home;
    }

    /** Opens a checkpoint to read its names, sizes and small files. A pin is checked only when its file is read. */
    public Checkpoint open(ModelSource source) {
        return new Checkpoint(source, files(source), digests, Progress.NONE);
    }

    /** Opens a checkpoint to load its files as they are. Every pin is checked now. */
    public Checkpoint open(ModelSource source, Progress progress) {
        Checkpoint checkpoint = new Checkpoint(source, files(source), digests, progress);
        checkpoint.checkPins(Map.of());
        return checkpoint;
    }

    /**
     * Returns what {@code recipe} makes of {@code source}, with every pin checked. If that has been made before, this
     * uses no network and reads no weights; if another thread or process is making it, this waits.
     */
    public PreparedModel prepare(ModelSource source, Recipe recipe, Progress progress) {
        SourceFiles files = files(source);
        Shelf shelf = Shelf.of(home.resolve("models/prepared"), source, files.revision(), recipe);
        PreparedModel model = find(shelf, files).orElseGet(() -> {
            return Disk.exclusively(shelf.lockFile(), () -> {
                Optional<PreparedModel> madeMeanwhile = find(shelf, files);
                if (madeMeanwhile.isPresent()) {
                    return madeMeanwhile.get();
                }
                if (files instanceof RemoteFiles remote) {
                    remote.completeListing();
                }
                LOG.info(
                        "{} {} with recipe {} v{}; this happens once",
                        PREPARING,
                        source,
                        recipe.name(),
                        recipe.version());
                return shelf.make(new Checkpoint(source, files, digests, progress), recipe, progress);
            });
        });
        new Checkpoint(source, files, digests, progress).checkPins(model.sourceSha256());
        return model;
    }

    private Optional<PreparedModel> find(Shelf shelf, SourceFiles files) {
        // A commit's files cannot change, and the commit is part of the shelf's name.
        return shelf.find(model -> !(files instanceof LocalFiles local) || madeFrom(local, model));
    }

    private boolean madeFrom(LocalFiles local, PreparedModel model) {
        Map<String, Long> present = local.sizes();
        return model.sourceLacks().stream().noneMatch(present::containsKey)
                && model.sourceSha256().entrySet().stream()
                        .allMatch(file -> present.containsKey(file.getKey())
                                && digests.sha256(local.folder().resolve(file.getKey()))
                                        .equals(file.getValue()));
    }

    private SourceFiles files(ModelSource source) {
        return switch (source.location()) {
            case ModelSource.Local local -> LocalFiles.at(local.path());
            case ModelSource.Remote remote -> {
                Hub hub = new Hub(new HubConnection(environment, token()));
                yield new RemoteFiles(hub, cache, digests, home.resolve("models/hub"), remote, source.toString());
            }
        };
    }

    private String token() {
        String token = Optional.ofNullable(environment.get("HF_TOKEN"))
                .or(cache::token)
                .orElse("")
                .strip();
        // The HTTP client would refuse such a header by quoting it.
        if (!token.matches("\\p{Graph}*")) {
            throw ModelException.invalid("HF_TOKEN holds spaces or control characters. Set it to the token alone.");
        }
        return token;
    }
}
