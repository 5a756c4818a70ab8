package dev.segue.models;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What a recipe made of a checkpoint: a folder that never changes, and its manifest. */
public final class PreparedModel {
    static final String MANIFEST = "segue-manifest.json";

    private final Path folder;
    private final JsonNode manifest;

    private PreparedModel(Path folder, JsonNode manifest) {
        this.folder = folder;
        this.manifest = manifest;
    }

    /** The model in {@code folder}, unless its manifest is of another format or a file is lost or cut short. */
    static Optional<PreparedModel> read(Path folder) {
        return JsonFiles.readStored(folder.resolve(MANIFEST))
                .filter(manifest -> manifest.path("files").propertyStream().allMatch(entry -> {
                    Path file = folder.resolve(entry.getKey());
                    return Files.isRegularFile(file)
                            && Disk.size(file) == entry.getValue().asLong(-1);
                }))
                .map(manifest -> new PreparedModel(folder, manifest));
    }

    /** Describes what {@code recipe} has just made of {@code checkpoint}. */
    static JsonNode manifest(Checkpoint checkpoint, Recipe recipe, SortedMap<String, Long> fileSizes) {
        SortedMap<String, String> hashes = checkpoint.readSha256();
        ObjectNode json = JsonFiles.newStored()
                .put("source", checkpoint.source().toString())
                .put("revision", checkpoint.revision())
                .put("recipe", recipe.name())
                .put("recipe_version", recipe.version())
                .put("fingerprint", Digests.ofText(recipe.name() + " " + recipe.version() + " " + hashes));
        hashes.forEach(json.putObject("source_sha256")::put);
        checkpoint.missed().forEach(json.putArray("source_lacks")::add);
        fileSizes.forEach(json.putObject("files")::put);
        return json;
    }

    public Path folder() {
        return folder;
    }

    public Path file(String name) {
        return folder.resolve(name);
    }

    public JsonNode json(String name) {
        return JsonFiles.read(file(name));
    }

    /** The commit on the hub, or empty for a local model. */
    public String revision() {
        return manifest.path("revision").asString("");
    }

    /** From the name of each source file that the recipe read to its SHA-256. */
    public SortedMap<String, String> sourceSha256() {
        SortedMap<String, String> hashes = new TreeMap<>();
        manifest.path("source_sha256").forEachEntry((name, hash) -> hashes.put(name, hash.asString("")));
        return Collections.unmodifiableSortedMap(hashes);
    }

    /** Equal wherever the same recipe was given the same files, under whatever name and on whatever machine. */
    public String fingerprint() {
        return manifest.path("fingerprint").asString("");
    }

    /** The size of everything that the recipe wrote. */
    public long bytes() {
        return manifest.path("files")
                .valueStream()
                .mapToLong(size -> size.asLong(0))
                .sum();
    }

    /** The source files that the recipe looked for in vain. It might have made something else with them. */
    List<String> sourceLacks() {
        return manifest.path("source_lacks")
                .valueStream()
                .map(name -> name.asString(""))
                .toList();
    }
}
