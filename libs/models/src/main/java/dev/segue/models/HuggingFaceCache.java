package dev.segue.models;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What Hugging Face's own tools have left on this machine. Segue reads it and never writes to it. */
record HuggingFaceCache(Path root, Path tokenFile) {
    static HuggingFaceCache of(Map<String, String> environment, Path userHome) {
        String caches = environment.getOrDefault(
                "XDG_CACHE_HOME", userHome.resolve(".cache").toString());
        String home = environment.getOrDefault(
                "HF_HOME", Path.of(caches, "huggingface").toString());
        return new HuggingFaceCache(
                Path.of(environment.getOrDefault(
                        "HF_HUB_CACHE", Path.of(home, "hub").toString())),
                Path.of(environment.getOrDefault(
                        "HF_TOKEN_PATH", Path.of(home, "token").toString())));
    }

    /** The token that {@code hf auth login} saved. */
    Optional<String> token() {
        return text(tokenFile);
    }

    Optional<String> commit(String repository, String revision) {
        return text(folder(repository).resolve("refs").resolve(revision)).filter(Hub::isCommit);
    }

    Path snapshot(String repository, String commit) {
        return folder(repository).resolve("snapshots").resolve(commit);
    }

    /** Those of a folder's files that are here, which may be only some. Each is a link to a blob named by its id. */
    List<HubFile> list(String repository, String commit, String folder) {
        List<HubFile> files = new ArrayList<>();
        for (Path file : Disk.children(snapshot(repository, commit).resolve(folder))) {
            try {
                if (Files.isRegularFile(file)) {
                    // That blob may itself be a link, to a shared one that is named by another hash.
                    String blob = Files.isSymbolicLink(file)
                            ? String.valueOf(Files.readSymbolicLink(file).getFileName())
                            : "";
                    files.add(new HubFile(
                            String.valueOf(file.getFileName()), Files.size(file), HubFile.isId(blob) ? blob : ""));
                }
            } catch (IOException e) {
                throw ModelException.storage(file, e);
            }
        }
        return files;
    }

    private Path folder(String repository) {
        return root.resolve("models--" + repository.replace("/", "--"));
    }

    private static Optional<String> text(Path file) {
        try {
            return Optional.of(Files.readString(file).strip());
        } catch (IOException absent) {
            return Optional.empty();
        }
    }
}
