package dev.segue.models;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.SortedMap;

/** The files of one folder, on this machine or on the hub. */
sealed interface SourceFiles permits LocalFiles, RemoteFiles {
    /** The commit, or empty for local files. */
    String revision();

    /** The one file that the source names, if it does not name a folder. */
    Optional<String> namedFile();

    /** From each file's name to its size. */
    SortedMap<String, Long> sizes();

    /** Where a listed file can be read, whole and checked. */
    Path fetch(String name, boolean pinned, Progress progress);

    /** A listed file from its start, unchecked. No more of it is downloaded than is read. */
    InputStream peek(String name) throws IOException;
}
