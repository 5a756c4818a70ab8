package dev.segue.models;

import dev.segue.models.ModelException.Reason;
import dev.segue.models.ModelSource.Remote;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One folder of a hub repository at one commit. The hub is asked for the commit and the listing once, and its answers
 * are kept; while it cannot be reached, the Hugging Face cache stands in for it.
 */
final class RemoteFiles implements SourceFiles {
    /** Configs are read at every start, so the store keeps its own copies and outlives the Hugging Face cache. */
    private static final long MAX_COPIED_BYTES = 1 << 16;

    private final Hub hub;
    private final HuggingFaceCache cache;
    private final Digests digests;
    private final Remote remote;
    private final String subject;
    private final Path home;
    /** Empty, or ends with a slash. */
    private final String folder;

    private final String commit;
    private List<HubFile> files = List.of();
    /** False while the listing is the Hugging Face cache's, which may lack files that the hub has. */
    private boolean complete;

    private boolean askedHub;

    RemoteFiles(Hub hub, HuggingFaceCache cache, Digests digests, Path downloads, Remote remote, String subject) {
        this.hub = hub;
        this.cache = cache;
        this.digests = digests;
        this.remote = remote;
        this.subject = subject;
        this.home = downloads.resolve(remote.repository().replace("/", "--"));
        this.folder = remote.file().substring(0, remote.file().lastIndexOf('/') + 1);
        this.commit = Hub.isCommit(remote.revision()) ? remote.revision() : resolveRevision();
    }

    @Override
    public String revision() {
        return commit;
    }

    @Override
    public Optional<String> namedFile() {
        return Optional.of(remote.file().substring(folder.length())).filter(name -> !name.isEmpty());
    }

    @Override
    public SortedMap<String, Long> sizes() {
        SortedMap<String, Long> sizes = new TreeMap<>();
        listing().forEach(file -> sizes.put(file.name(), file.bytes()));
        return sizes;
    }

    /** Asks the hub again if the listing came from the Hugging Face cache. */
    void completeListing() {
        listing();
        if (!complete && !askedHub) {
            list();
        }
    }

    boolean listingIsComplete() {
        return complete;
    }

    @Override
    public Path fetch(String name, boolean pinned, Progress progress) {
        HubFile listed = listing().stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow();
        Path target = home.resolve(commit).resolve(folder + name);
        Path cached = cache.snapshot(remote.repository(), commit).resolve(folder + name);
        boolean here = isSound(target, listed) || isSound(cached, listed);
        HubFile file = listed.id().isEmpty() && complete && !pinned ? withHiddenId(listed, here) : listed;
        if (isSound(target, file)) {
            return target;
        }
        if (isSound(cached, file)) {
            return file.bytes() > MAX_COPIED_BYTES ? cached : copy(cached, target);
        }
        return Disk.exclusively(target.resolveSibling("." + name + ".lock"), () -> {
            if (!isSound(target, file)) {
                digests.remember(target, hub.download(remote.repository(), commit, folder, file, target, progress));
            }
            return target;
        });
    }

    @Override
    public InputStream peek(String name) throws IOException {
        for (Path snapshot : List.of(home.resolve(commit), cache.snapshot(remote.repository(), commit))) {
            if (Files.isRegularFile(snapshot.resolve(folder + name))) {
                return Files.newInputStream(snapshot.resolve(folder + name));
            }
        }
        return hub.open(remote.repository(), commit, folder + name);
    }

    /** Nothing is downloaded unchecked. A file that is {@code here} already stays usable while its hash cannot be had. */
    private HubFile withHiddenId(HubFile listed, boolean here) {
        try {
            HubFile file = new HubFile(
                    listed.name(), listed.bytes(), hub.hiddenId(remote.repository(), commit, folder + listed.name()));
            if (file.id().isEmpty()) {
                throw new ModelException(
                        Reason.CHECKSUM,
                        "The hub gives no hash for %s of %s, so a download could not be checked. Pin it in artifact_sha256."
                                .formatted(listed.name(), subject));
            }
            files = files.stream()
                    .map(each -> each.equals(listed) ? file : each)
                    .toList();
            save();
            return file;
        } catch (ModelException e) {
            if (here) {
                return listed;
            }
            throw e;
        }
    }

    private static Path copy(Path from, Path to) {
        try {
            Disk.writeAtomically(to, Files.readAllBytes(from));
            return to;
        } catch (IOException e) {
            throw ModelException.storage(from, e);
        }
    }

    private boolean isSound(Path path, HubFile file) {
        try {
            return Files.isRegularFile(path)
                    && Files.size(path) == file.bytes()
                    && (file.id().isEmpty()
                            || file.id().equals(file.idIsSha256() ? digests.sha256(path) : Digests.gitBlobId(path)));
        } catch (IOException e) {
            throw ModelException.storage(path, e);
        }
    }

    /** Under a lock, so that stages which start together cannot settle on different commits of one branch. */
    private String resolveRevision() {
        Path ref = home.resolve("refs").resolve(remote.revision().replace("/", "--") + ".json");
        return storedCommit(ref).orElseGet(() -> {
            return Disk.exclusively(
                    home.resolve(".refs.lock"),
                    () -> storedCommit(ref).orElseGet(() -> {
                        String found = askForCommit();
                        JsonFiles.write(ref, JsonFiles.newStored().put("commit", found));
                        return found;
                    }));
        });
    }

    private static Optional<String> storedCommit(Path ref) {
        return JsonFiles.readStored(ref)
                .map(json -> json.path("commit").asString(""))
                .filter(Hub::isCommit);
    }

    private String askForCommit() {
        try {
            return hub.commit(remote, subject);
        } catch (ModelException refused) {
            return cache.commit(remote.repository(), remote.revision()).orElseThrow(() -> refused);
        }
    }

    private List<HubFile> listing() {
        if (files.isEmpty()) {
            JsonFiles.readStored(listingFile()).ifPresent(this::load);
        }
        if (files.isEmpty()) {
            list();
        }
        return files;
    }

    private void load(JsonNode json) {
        complete = json.path("complete").asBoolean(false);
        files = json.path("files")
                .valueStream()
                .map(file -> new HubFile(
                        file.path("name").asString(""),
                        file.path("bytes").asLong(0),
                        file.path("id").asString("")))
                .toList();
    }

    private void list() {
        askedHub = true;
        try {
            files = hub.list(remote.repository(), commit, folder, subject);
            complete = true;
        } catch (ModelException refused) {
            files = cache.list(remote.repository(), commit, folder);
            if (files.isEmpty()) {
                throw refused;
            }
        }
        if (files.isEmpty()) {
            throw new ModelException(Reason.MISSING, subject + " holds no files. Check the name and the revision.");
        }
        save();
    }

    private void save() {
        ObjectNode json = JsonFiles.newStored().put("complete", complete);
        ArrayNode list = json.putArray("files");
        files.forEach(file -> list.addObject()
                .put("name", file.name())
                .put("bytes", file.bytes())
                .put("id", file.id()));
        JsonFiles.write(listingFile(), json);
    }

    private Path listingFile() {
        return home.resolve(commit).resolve(folder + ".listing.json");
    }
}
