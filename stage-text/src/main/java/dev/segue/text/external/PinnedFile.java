package dev.segue.text.external;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A file by its absolute path, and the SHA-256 that it must have, if one is given. */
public record PinnedFile(Path path, @Nullable String sha256) {}
