package dev.segue.models;

import dev.segue.models.ModelException.Reason;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A model that is published as GGUF: its shards, and the mmproj that goes with them. Finding one downloads no weights.
 *
 * @param source names the first shard, and has no pins
 * @param shards the names of them all, in order
 */
public record GgufSet(ModelStore store, ModelSource source, List<String> shards) {
    /** Files that have passed their checks. */
    public record Fetched(List<Path> paths, String revision, Map<String, String> sha256) {
        /** Equal wherever the files are. */
        public String fingerprint() {
            return sha256.size() == 1
                    ? sha256.values().iterator().next()
                    : Digests.ofText(String.join(" ", sha256.values()));
        }
    }

    private static final Pattern WITH_QUANT = Pattern.compile("([^/.:@][^:@]*):([\\w.-]+)(@.+)?");

    /** What llama.cpp takes of a repository when no quantisation is named. */
    private static final List<String> USUAL_QUANTS = List.of("Q4_K_M", "Q8_0");

    /**
     * Reads {@code owner/name[:QUANT][@revision]}, or the path of a file or a folder.
     *
     * @return empty if it names a checkpoint, which has to be converted
     */
    public static Optional<GgufSet> find(ModelStore store, String text) {
        Matcher quantised = WITH_QUANT.matcher(text);
        if (quantised.matches()) {
            String repository = quantised.group(1) + Objects.requireNonNullElse(quantised.group(3), "");
            return Optional.of(withQuant(store, ModelSource.parse(repository), quantised.group(2)));
        }
        ModelSource source = ModelSource.parse(text);
        Checkpoint files = store.open(source);
        if (files.namedFile().isPresent()) {
            return Optional.of(of(store, source, files.namedFile().get()));
        }
        List<String> models = models(files);
        if (models.isEmpty() || files.files().keySet().stream().anyMatch(name -> name.endsWith(".safetensors"))) {
            return Optional.empty();
        }
        if (source.location() instanceof ModelSource.Local && models.size() > 1) {
            throw ModelException.invalid(
                    "%s holds several models. Name one: %s.".formatted(source, String.join(", ", models)));
        }
        String usual = USUAL_QUANTS.stream()
                .flatMap(quant -> models.stream().filter(name -> GgufNames.hasQuant(name, quant)))
                .findFirst()
                .orElse(models.getFirst());
        return Optional.of(of(store, within(source, usual), usual));
    }

    /** As {@link #find}, for a {@code user} that cannot take a checkpoint. */
    public static GgufSet require(ModelStore store, String text, String user) {
        return find(store, text)
                .orElseThrow(() -> ModelException.invalid(
                        "%s needs a GGUF model and its mmproj, and %s is a checkpoint. Name a GGUF repository or file."
                                .formatted(user, text)));
    }

    /** For the names, sizes and headers of the shards. */
    public Checkpoint checkpoint() {
        return store.open(source);
    }

    /**
     * The mmproj beside the model. In a repository that is any of them, and in a folder one that is named for this model
     * or for none; of several, the one whose precision is nearest the model's.
     */
    public Optional<ModelSource> projector() {
        List<ModelSource> folders = new ArrayList<>(List.of(source));
        if (source.location() instanceof ModelSource.Remote remote
                && remote.file().contains("/")) {
            folders.add(new ModelSource(new ModelSource.Remote(remote.repository(), remote.revision(), ""), Map.of()));
        }
        String model = shards.getFirst();
        return folders.stream()
                .flatMap(folder -> store.open(folder).files().keySet().stream()
                        .filter(name -> GgufNames.isProjector(name) && (isOnHub() || goesWith(name, model)))
                        .min(Comparator.comparing(
                                        (String name) -> GgufNames.subject(name).isEmpty())
                                .thenComparingInt(name -> Math.abs(GgufNames.bits(name) - GgufNames.bits(model))))
                        .map(name -> beside(folder, name))
                        .stream())
                .findFirst();
    }

    /** The mmproj at an absolute path, or of that name at the top of the model's repository; for null, the one beside it. */
    public ModelSource projector(@Nullable String named) {
        if (named == null) {
            return projector()
                    .orElseThrow(() -> new ModelException(
                            Reason.MISSING,
                            "No mmproj was found beside %s. Name its file in `mmproj`, or leave the vision stage out."
                                    .formatted(source)));
        }
        return source.location() instanceof ModelSource.Remote remote
                        && !Path.of(named).isAbsolute()
                ? new ModelSource(new ModelSource.Remote(remote.repository(), remote.revision(), named), Map.of())
                : ModelSource.parse(named);
    }

    /** Downloads every shard that is not here, and checks each against the hub's hash and any pin. */
    public Fetched fetch(Map<String, String> pins, Progress progress) {
        return fetch(store, new ModelSource(source.location(), pins), shards, progress);
    }

    /** As {@link #fetch(Map, Progress)}, for the one file that a source names. */
    public static Fetched fetch(ModelStore store, ModelSource file, Progress progress) {
        return fetch(store, file, List.of(file.shortName()), progress);
    }

    private static Fetched fetch(ModelStore store, ModelSource source, List<String> names, Progress progress) {
        Checkpoint checkpoint = store.open(source, progress);
        Map<String, String> sha256 = new LinkedHashMap<>();
        names.forEach(name -> sha256.put(name, checkpoint.sha256(name)));
        return new Fetched(names.stream().map(checkpoint::file).toList(), checkpoint.revision(), sha256);
    }

    /** A model too large for one file is often in a folder that is named for its quantisation. */
    private static GgufSet withQuant(ModelStore store, ModelSource repository, String quant) {
        List<String> atTop = models(store.open(repository));
        Optional<String> found =
                atTop.stream().filter(name -> GgufNames.hasQuant(name, quant)).findFirst();
        if (found.isPresent()) {
            return of(store, within(repository, found.get()), found.get());
        }
        ModelSource folder = within(repository, quant.toUpperCase(Locale.ROOT) + "/");
        List<String> inFolder;
        try {
            inFolder = models(store.open(folder));
        } catch (ModelException e) {
            if (e.reason() != Reason.MISSING) {
                throw e;
            }
            inFolder = List.of();
        }
        if (inFolder.isEmpty()) {
            throw new ModelException(
                    Reason.MISSING,
                    "%s has no GGUF file for %s. %s"
                            .formatted(
                                    repository,
                                    quant,
                                    atTop.isEmpty()
                                            ? "Name a repository of GGUF files."
                                            : "It has " + String.join(", ", atTop) + "."));
        }
        return of(store, beside(folder, inFolder.getFirst()), inFolder.getFirst());
    }

    /** Refuses a model that lacks a shard, before any is downloaded. */
    private static GgufSet of(ModelStore store, ModelSource file, String name) {
        List<String> shards = GgufNames.shards(name);
        shards.forEach(store.open(file)::size);
        return new GgufSet(store, beside(file, shards.getFirst()), shards);
    }

    private boolean isOnHub() {
        return source.location() instanceof ModelSource.Remote;
    }

    private static boolean goesWith(String projector, String model) {
        return GgufNames.subject(projector).isEmpty()
                || GgufNames.subject(projector).equals(GgufNames.subject(model));
    }

    private static List<String> models(Checkpoint files) {
        return files.files().keySet().stream().filter(GgufNames::isModel).toList();
    }

    private static ModelSource within(ModelSource folder, String name) {
        return folder.location() instanceof ModelSource.Local(Path path)
                ? new ModelSource(new ModelSource.Local(path.resolve(name)), Map.of())
                : beside(folder, name);
    }

    private static ModelSource beside(ModelSource file, String name) {
        return new ModelSource(
                switch (file.location()) {
                    case ModelSource.Local(Path path) -> new ModelSource.Local(path.resolveSibling(name));
                    case ModelSource.Remote(String repository, String revision, String path) ->
                        new ModelSource.Remote(
                                repository, revision, path.substring(0, path.lastIndexOf('/') + 1) + name);
                },
                Map.of());
    }

    /** A model and its mmproj, once they are here and have passed their checks. */
    public record Pair(Fetched model, Fetched projector) {}

    /** {@code named} is as for {@link #projector(String)}. */
    public Pair fetchWithProjector(@Nullable String named, Map<String, String> pins, Progress progress) {
        Map<String, String> others = new HashMap<>(pins);

        // The mmproj first, since a thinker beside a vision stage is fetching the model meanwhile.
        Fetched projector = fetch(store, projector(named).claimPin(others), progress);
        return new Pair(fetch(others, progress), projector);
    }
}
