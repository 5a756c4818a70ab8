package dev.segue.text.external;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.segue.kit.StageContext;
import dev.segue.relay.EngineException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Checks an engine's files before it runs. They are read in full each time: a pin does not trust a timestamp. */
public final class Pins {
    private static final int BUFFER_BYTES = 1 << 20;
    private static final long REPORT_EVERY_BYTES = 256L << 20;

    private Pins() {}

    /** Returns the SHA-256 of each file, pinned or not, by its name; by its path, if the name is taken. */
    public static Map<String, String> verify(List<PinnedFile> files, StageContext context) {
        Map<String, String> hashes = new LinkedHashMap<>();
        for (PinnedFile file : files) {
            String found = sha256(file.path(), context);
            if (file.sha256() != null && !file.sha256().equalsIgnoreCase(found)) {
                throw new EngineException("SHA-256 mismatch for " + file.path() + ": expected " + file.sha256()
                        + ", found " + found + ". Restore the file, or update its pin if you meant to change it.");
            }
            if (hashes.putIfAbsent(String.valueOf(file.path().getFileName()), found) != null) {
                hashes.put(file.path().toString(), found);
            }
        }
        return hashes;
    }

    public static String fingerprint(List<String> parts) {
        return HexFormat.of().formatHex(digest().digest(String.join("\n", parts).getBytes(UTF_8)));
    }

    private static String sha256(Path file, StageContext context) {
        if (!Files.isRegularFile(file)) {
            throw new EngineException(file + " does not exist, or is not a file. Correct its path in the config.");
        }
        MessageDigest digest = digest();
        try (InputStream in = Files.newInputStream(file)) {
            long total = Files.size(file);
            byte[] buffer = new byte[BUFFER_BYTES];
            long done = 0;
            for (int read; (read = in.readNBytes(buffer, 0, buffer.length)) > 0; ) {
                digest.update(buffer, 0, read);
                done += read;
                if (total > REPORT_EVERY_BYTES && (done % REPORT_EVERY_BYTES == 0 || done == total)) {
                    context.progress("Checking " + file.getFileName(), done, total);
                }
            }
        } catch (IOException e) {
            throw new EngineException("Cannot read " + file + ": " + e, e);
        }
        return HexFormat.of().formatHex(digest.digest());
    }

    private static MessageDigest digest() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }
}
