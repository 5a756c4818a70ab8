package dev.segue.models;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/**
 * The folder that holds what one recipe has made of one source. That is one model for a commit on the hub, and one for
 * each state of a local folder's files. A model appears by a single rename, so readers need no lock.
 */
record Shelf(Path folder) {
    private static final String DRAFT = ".draft";

    /** Enough of a hash to tell folders apart. */
    private static final int NAME_DIGITS = 16;

    static Shelf of(Path prepared, ModelSource source, String revision, Recipe recipe) {
        String origin = switch (source.location()) {
            case ModelSource.Local local -> local.path().toString();
            case ModelSource.Remote remote -> remote.repository() + "/" + remote.file() + "@" + revision;
        };
        String key = Digests.ofText(ModelStore.FORMAT + " " + origin).substring(0, NAME_DIGITS);
        String name = source.shortName().replaceAll("[^\\w.-]", "_").replaceAll("^(.{80}).+", "$1");
        return new Shelf(prepared.resolve("%s-%s-v%d-%s".formatted(name, recipe.name(), recipe.version(), key)));
    }

    Path lockFile() {
        return folder.resolve(".lock");
    }

    Optional<PreparedModel> find(Predicate<PreparedModel> current) {
        return Disk.children(folder).stream()
                .filter(child -> !child.endsWith(DRAFT) && Files.isDirectory(child))
                .flatMap(child -> PreparedModel.read(child).stream())
                .filter(current)
                .findFirst();
    }

    /** The caller holds the lock, so any draft that is here was left by a process that died. */
    PreparedModel make(Checkpoint checkpoint, Recipe recipe, Progress progress) throws IOException {
        Path draft = folder.resolve(DRAFT);
        Disk.deleteTree(draft);
        Files.createDirectory(draft);
        try {
            recipe.steps().prepare(checkpoint, draft, progress);
            JsonNode manifest = PreparedModel.manifest(checkpoint, recipe, Disk.syncFiles(draft));
            checkpoint.checkPins(checkpoint.readSha256());
            JsonFiles.write(draft.resolve(PreparedModel.MANIFEST), manifest);
            Path done = folder.resolve(manifest.path("fingerprint").asString().substring(0, NAME_DIGITS));
            Disk.deleteTree(done); // Only a damaged copy can be in the way.
            Files.move(draft, done, StandardCopyOption.ATOMIC_MOVE);
            return PreparedModel.read(done).orElseThrow(() -> new IOException(done + " changed as it was made"));
        } catch (UncheckedIOException e) {
            throw e.getCause() == null ? new IOException(e) : e.getCause();
        } finally {
            Disk.deleteTree(draft);
        }
    }
}
