package dev.segue.models;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Optional;
import java.util.TreeMap;

/** Hashes files, and remembers the large ones for as long as they are not touched. */
public final class Digests {
    /** Below this, hashing is as quick as looking the answer up. */
    private static final long REMEMBERED_FROM_BYTES = 1 << 20;

    private static final int BUFFER_BYTES = 1 << 18;

    private final Path folder;

    Digests(Path folder) {
        this.folder = folder;
    }

    String sha256(Path file) {
        try {
            if (Files.size(file) < REMEMBERED_FROM_BYTES) {
                return hash(digest("SHA-256"), file);
            }
            String stamp = stamp(file);
            Optional<String> known = JsonFiles.readStored(note(file))
                    .filter(json -> json.path("stamp").asString("").equals(stamp))
                    .map(json -> json.path("sha256").asString(""));
            if (known.isPresent()) {
                return known.get();
            }
            String sha256 = hash(digest("SHA-256"), file);
            remember(file, stamp, sha256);
            return sha256;
        } catch (IOException e) {
            throw ModelException.storage(file, e);
        }
    }

    /** Records the hash of a file that was checked under another name. */
    void remember(Path file, String sha256) throws IOException {
        if (Files.size(file) >= REMEMBERED_FROM_BYTES) {
            remember(file, stamp(file), sha256);
        }
    }

    private void remember(Path file, String stamp, String sha256) throws IOException {
        try {
            JsonFiles.write(
                    note(file), JsonFiles.newStored().put("stamp", stamp).put("sha256", sha256));
        } catch (ModelException readOnlyStore) {
            // The hash is still right; it will only be worked out again.
        }
    }

    private Path note(Path file) throws IOException {
        return folder.resolve(ofText(file.toRealPath().toString()) + ".json");
    }

    /** A file's owner can set its modification time back, but not its change time. */
    private static String stamp(Path file) throws IOException {
        boolean unix = file.getFileSystem().supportedFileAttributeViews().contains("unix");
        return new TreeMap<>(Files.readAttributes(
                        file, unix ? "unix:size,lastModifiedTime,ctime,ino" : "size,lastModifiedTime"))
                .toString();
    }

    public static String freshSha256(Path file) throws IOException {
        return hash(digest("SHA-256"), file);
    }

    /** The hub knows small files only by the id that Git gives them. */
    static String gitBlobId(Path file) throws IOException {
        MessageDigest digest = digest("SHA-1");
        digest.update(("blob " + Files.size(file) + "\0").getBytes(UTF_8));
        return hash(digest, file);
    }

    public static String ofText(String text) {
        return HexFormat.of().formatHex(digest("SHA-256").digest(text.getBytes(UTF_8)));
    }

    private static String hash(MessageDigest digest, Path file) throws IOException {
        byte[] buffer = new byte[BUFFER_BYTES];
        try (InputStream in = Files.newInputStream(file)) {
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                digest.update(buffer, 0, count);
            }
        }
        return HexFormat.of().formatHex(digest.digest());
    }

    private static MessageDigest digest(String algorithm) {
        try {
            return MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has " + algorithm, e);
        }
    }
}
