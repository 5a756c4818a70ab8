package dev.segue.models;

import dev.segue.models.ModelException.Reason;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** A folder on this machine, or one file and its neighbours. */
record LocalFiles(Path folder, Optional<String> namedFile) implements SourceFiles {
    static LocalFiles at(Path path) {
        if (Files.isDirectory(path)) {
            return new LocalFiles(path, Optional.empty());
        }
        if (Files.isRegularFile(path)) {
            return new LocalFiles(path.resolveSibling(""), Optional.of(String.valueOf(path.getFileName())));
        }
        throw new ModelException(
                Reason.MISSING,
                "The model %s was not found. Correct the path, or give a hub name such as owner/name.".formatted(path));
    }

    @Override
    public String revision() {
        return "";
    }

    @Override
    public SortedMap<String, Long> sizes() {
        SortedMap<String, Long> sizes = new TreeMap<>();
        for (Path file : Disk.children(folder)) {
            if (Files.isRegularFile(file)) {
                sizes.put(String.valueOf(file.getFileName()), Disk.size(file));
            }
        }
        return sizes;
    }

    @Override
    public Path fetch(String name, boolean pinned, Progress progress) {
        return folder.resolve(name);
    }

    @Override
    public InputStream peek(String name) throws IOException {
        return Files.newInputStream(folder.resolve(name));
    }
}
