package dev.segue.text.gguf;

import dev.segue.deployment.model.ModelSpec;
import dev.segue.models.GgufSet;
import dev.segue.models.ModelSource;
import dev.segue.models.ModelStore;
import dev.segue.models.PreparedModel;
import dev.segue.models.Progress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A model that llama.cpp can load, and where it came from.
 *
 * @param shards its one file, or its several in order
 * @param revision the commit on the hub, or empty for a local model
 * @param sourceSha256 from the name of each source file to its SHA-256
 * @param fingerprint equal wherever the file is
 */
public record GgufFile(List<Path> shards, String revision, Map<String, String> sourceSha256, String fingerprint) {
    /** Takes GGUF files as they are, and converts a checkpoint, once. */
    public static GgufFile of(ModelStore store, ModelSpec spec, Progress progress) {
        Optional<GgufSet> published = GgufSet.find(store, spec.source());
        if (published.isPresent()) {
            GgufSet.Fetched files = published.get().fetch(spec.artifactSha256(), progress);
            return new GgufFile(files.paths(), files.revision(), files.sha256(), files.fingerprint());
        }
        PreparedModel model =
                store.prepare(ModelSource.parse(spec.source(), spec.artifactSha256()), GgufRecipe.RECIPE, progress);
        return new GgufFile(
                List.of(model.file(GgufRecipe.FILE)), model.revision(), model.sourceSha256(), model.fingerprint());
    }
}
