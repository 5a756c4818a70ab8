package dev.segue.gateway.voices;

import com.google.common.hash.Hashing;
import com.google.protobuf.UnsafeByteOperations;
import dev.segue.launcher.Home;
import dev.segue.proto.SegueException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * Uploaded voices, as files. Nothing is held in memory, so gateways that share the folder share the voices.
 *
 * <p>Each key has a folder, named by its name's hash. There {@code ID.audio} is the file as it was sent, and {@code
 * ID.json}, which is written last and removed first, says that the voice exists.
 */
public final class VoiceShelf {
    public static final int MAX_FILE_BYTES = 10 << 20;
    public static final int MAX_VOICES_PER_KEY = 100;

    /** Set to {@code off} where files do not last, or other gateways cannot see them. */
    public static final String SWITCH = "SEGUE_VOICES";

    private static final int FORMAT = 1;
    private static final Pattern ID = Pattern.compile("voice_[0-9a-f]{24}");
    private static final String RECORD = ".json";
    private static final String AUDIO = ".audio";

    private final Path root;
    private final boolean takesUploads;
    private final Map<String, UploadedVoice> onTrial = new ConcurrentHashMap<>();

    public VoiceShelf(Map<String, String> environment) {
        root = Home.of(environment).resolve("voices");
        takesUploads = !"off".equals(environment.get(SWITCH));
    }

    public static boolean isId(String name) {
        return ID.matcher(name).matches();
    }

    /** Keeps the voice if {@code trial} returns. Meanwhile it can be found, but is not listed. */
    public void add(String key, UploadedVoice voice, Runnable trial) {
        requireRoom(key);
        String place = key + "/" + voice.id();
        onTrial.put(place, voice);
        try {
            trial.run();
            write(key, voice);
        } finally {
            onTrial.remove(place);
        }
    }

    public Optional<UploadedVoice> find(String key, String id) {
        return isId(id)
                ? Optional.ofNullable(onTrial.get(key + "/" + id)).or(() -> read(folder(key), id))
                : Optional.empty();
    }

    /** The oldest first. */
    public List<UploadedVoice> list(String key) {
        try (Stream<Path> files = Files.list(folder(key))) {
            return files.map(file -> String.valueOf(file.getFileName()))
                    .filter(name -> name.endsWith(RECORD))
                    .flatMap(name -> read(folder(key), name.substring(0, name.length() - RECORD.length())).stream())
                    .sorted(Comparator.comparingLong(UploadedVoice::createdS).thenComparing(UploadedVoice::id))
                    .toList();
        } catch (NoSuchFileException _) {
            return List.of();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Returns whether the key had it. */
    public boolean delete(String key, String id) {
        try {
            if (!isId(id)) {
                return false;
            }
            boolean existed = Files.deleteIfExists(folder(key).resolve(id + RECORD));
            Files.deleteIfExists(folder(key).resolve(id + AUDIO));
            return existed;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private void requireRoom(String key) {
        if (!takesUploads) {
            throw SegueException.unsupported(
                    "voice", "This gateway has nowhere to keep a voice. Under Helm, set gateway.voices.existingClaim.");
        }
        if (list(key).size() >= MAX_VOICES_PER_KEY) {
            throw SegueException.invalid(
                    "voice", "The key has its limit of " + MAX_VOICES_PER_KEY + " voices. Delete one first.");
        }
    }

    private synchronized void write(String key, UploadedVoice voice) {
        requireRoom(key);
        JsonNode record = JsonNodeFactory.instance
                .objectNode()
                .put("format", FORMAT)
                .put("key", key)
                .put("name", voice.name())
                .put("consent", voice.consent())
                .put("created_at", voice.createdS());
        try {
            Path folder = Files.createDirectories(folder(key));
            place(folder, voice.id() + AUDIO, voice.recording().get().toByteArray());
            place(folder, voice.id() + RECORD, JsonMapper.shared().writeValueAsBytes(record));
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** A temporary file is for its owner's eyes alone, and stays so. */
    private static void place(Path folder, String name, byte[] content) throws IOException {
        Path draft = Files.createTempFile(folder, name, ".part");
        try {
            Files.write(draft, content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
            Files.move(draft, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private static Optional<UploadedVoice> read(Path folder, String id) {
        return content(folder.resolve(id + RECORD))
                .map(JsonMapper.shared()::readTree)
                .map(record -> {
                    if (record.path("format").asInt(0) != FORMAT) {
                        throw SegueException.unsupported(
                                "voice", "The voice " + id + " was stored by a later release of Segue.");
                    }
                    return new UploadedVoice(
                            id,
                            record.path("name").asString(),
                            record.path("consent").asString(),
                            record.path("created_at").asLong(),
                            () -> UnsafeByteOperations.unsafeWrap(content(folder.resolve(id + AUDIO))
                                    .orElseThrow(
                                            () -> SegueException.invalid("voice", "The voice has been deleted."))));
                });
    }

    private static Optional<byte[]> content(Path file) {
        try {
            return Optional.of(Files.readAllBytes(file));
        } catch (NoSuchFileException _) {
            return Optional.empty();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private Path folder(String key) {
        return root.resolve(Hashing.sha256()
                .hashString(key, StandardCharsets.UTF_8)
                .toString()
                .substring(0, 32));
    }

    private static UncheckedIOException failure(IOException cause) {
        return new UncheckedIOException("The folder of uploaded voices cannot be used", cause);
    }
}
