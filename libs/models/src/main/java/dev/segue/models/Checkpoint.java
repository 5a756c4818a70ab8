package dev.segue.models;

import dev.segue.models.ModelException.Reason;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;

/**
 * A model's files as its makers published them. Names and sizes cost no download; a file is downloaded and checked when
 * it is first asked for. For one thread at a time.
 */
public final class Checkpoint {
    private static final String WEIGHTS = "model.safetensors";
    private static final String WEIGHTS_INDEX = "model.safetensors.index.json";

    private final ModelSource source;
    private final SourceFiles files;
    private final Digests digests;
    private final Progress progress;
    private final Map<String, Path> read = new TreeMap<>();
    private final Set<String> missed = new TreeSet<>();

    Checkpoint(ModelSource source, SourceFiles files, Digests digests, Progress progress) {
        this.source = source;
        this.files = files;
        this.digests = digests;
        this.progress = progress;
    }

    public ModelSource source() {
        return source;
    }

    /** The commit on the hub, or empty for a local model. */
    public String revision() {
        return files.revision();
    }

    /** The file's name if the source is one file. The files beside it can be read too. */
    public Optional<String> namedFile() {
        return files.namedFile();
    }

    /** From each file's name to its size in bytes. */
    public SortedMap<String, Long> files() {
        return files.sizes();
    }

    public boolean has(String name) {
        boolean present = files().containsKey(name);
        if (!present) {
            missed.add(name);
        }
        return present;
    }

    public long size(String name) {
        if (!has(name) && files instanceof RemoteFiles remote) {
            remote.completeListing();
        }
        Long bytes = files().get(name);
        if (bytes == null) {
            throw missing(name);
        }
        return bytes;
    }

    /** Where the file can be read, once it has passed the hub's checksum and its pin, if it has those. */
    public Path file(String name) {
        Path path = read.get(name);
        if (path == null) {
            size(name);
            path = files.fetch(name, source.pins().containsKey(name), progress);
            if (source.pins().containsKey(name)) {
                checkPin(name, digests.sha256(path));
            }
            read.put(name, path);
        }
        return path;
    }

    /** A file from its start, unchecked, for reading its header. No more of it is downloaded than is read. */
    public InputStream peek(String name) throws IOException {
        size(name);
        return files.peek(name);
    }

    /** A large file is hashed only the first time, and again after it changes. */
    public String sha256(String name) {
        return digests.sha256(file(name));
    }

    public JsonNode json(String name) {
        return JsonFiles.read(file(name));
    }

    public JsonNode config() {
        return json("config.json");
    }

    /** Copies a file into a recipe's folder, under the same name. */
    public void copy(String name, Path folder) throws IOException {
        // Not Files.copy(Path, Path), which would carry over a read-only mode.
        try (var content = Files.newInputStream(file(name))) {
            Files.copy(content, folder.resolve(name));
        }
    }

    /** The safetensors files that hold the weights: one, or the shards that an index names. */
    public List<String> weightFiles() {
        if (has(WEIGHTS) || !has(WEIGHTS_INDEX)) {
            return List.of(WEIGHTS);
        }
        return json(WEIGHTS_INDEX)
                .path("weight_map")
                .valueStream()
                .map(shard -> shard.asString(""))
                .distinct()
                .sorted()
                .toList();
    }

    /** Downloads the weights if need be, and opens them. The caller closes them. */
    public Safetensors weights() {
        return Safetensors.open(weightFiles().stream().map(this::file).toList());
    }

    /** Checks every pin, trusting {@code knownSha256} for the files that it has. */
    void checkPins(Map<String, String> knownSha256) {
        for (String name : source.pins().keySet()) {
            String known = knownSha256.get(name);
            if (known == null && !has(name)) {
                throw ModelException.invalid("artifact_sha256 pins '%s', but %s has no such file. Its files are: %s."
                        .formatted(name, source, String.join(", ", files().keySet())));
            }
            checkPin(name, known == null ? sha256(name) : known);
        }
    }

    private void checkPin(String name, String sha256) {
        String pin = source.pins().get(name);
        if (!sha256.equalsIgnoreCase(pin)) {
            throw new ModelException(
                    Reason.CHECKSUM,
                    "%s of %s has SHA-256 %s, but artifact_sha256 pins %s. Name the revision that you meant, or change the pin if you trust this file."
                            .formatted(name, source, sha256, pin));
        }
    }

    /** The SHA-256 of each file that has been read. */
    SortedMap<String, String> readSha256() {
        SortedMap<String, String> hashes = new TreeMap<>();
        read.forEach((name, path) -> hashes.put(name, digests.sha256(path)));
        return hashes;
    }

    /** The files that were looked for and are not there. */
    List<String> missed() {
        Set<String> present = files().keySet();
        return missed.stream().filter(name -> !present.contains(name)).toList();
    }

    private ModelException missing(String name) {
        if (files instanceof RemoteFiles remote && !remote.listingIsComplete()) {
            return new ModelException(
                    Reason.NO_NETWORK,
                    "%s of %s is not in the Hugging Face cache, and the hub cannot be asked for it. Check the network, HF_ENDPOINT and HF_TOKEN, then run `segue pull`."
                            .formatted(name, source));
        }
        String remedy = name.equals(WEIGHTS)
                ? "Segue reads only safetensors weights: save the model in that format, or name another."
                : "Check that this is the model's name or folder, and that it is complete.";
        return new ModelException(Reason.MISSING, "%s was not found in %s. %s".formatted(name, source, remedy));
    }
}
