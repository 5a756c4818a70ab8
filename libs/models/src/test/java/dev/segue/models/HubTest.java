package dev.segue.models;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.segue.models.MockHub.Request;
import dev.segue.models.ModelException.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HubTest {
    private static final String WEIGHTS = "model.safetensors";
    private static final Recipe COPY =
            new Recipe("copy", 1, (checkpoint, folder, _) -> checkpoint.copy(WEIGHTS, folder));

    private final MockHub hub = new MockHub();
    private final Map<String, String> environment = new HashMap<>();
    private final byte[] weights = new byte[100_000];

    @TempDir
    Path home;

    @BeforeEach
    void publish() {
        new Random(1).nextBytes(weights);
        hub.files.put(WEIGHTS, weights);
        hub.files.put("config.json", "{\"model_type\": \"toy\"}".getBytes(UTF_8));
        environment.putAll(Map.of("HOME", home.toString(), "HF_ENDPOINT", hub.endpoint()));
    }

    @AfterEach
    void stop() {
        hub.close();
    }

    @Test
    void metadataCostsNoWeightsAndTheSecondStartNoRequest() {
        Checkpoint checkpoint = open("acme/model");
        assertThat(checkpoint.config().path("model_type").asString()).isEqualTo("toy");
        assertThat(checkpoint.files()).containsOnlyKeys("config.json", WEIGHTS).containsEntry(WEIGHTS, 100_000L);
        assertThat(hub.requestsFor(WEIGHTS)).isEmpty();
        PreparedModel first = prepare(Map.of());
        hub.requests.clear();

        open("acme/model").config();
        PreparedModel second = prepare(first.sourceSha256());

        assertThat(hub.requests).isEmpty();
        assertThat(second.folder()).isEqualTo(first.folder()).startsWith(home.resolve(".cache/segue"));
        assertThat(second.revision()).isEqualTo(MockHub.COMMIT);
        assertThat(second.sourceSha256()).containsExactly(Map.entry(WEIGHTS, MockHub.id(weights)));
    }

    @Test
    void aPreparedModelNeedsNoDownloadsKept() throws IOException {
        prepare(Map.of());
        Files.delete(open("acme/model").file(WEIGHTS));
        hub.close();

        assertThat(prepare(Map.of(WEIGHTS, MockHub.id(weights))).file(WEIGHTS)).hasBinaryContent(weights);
    }

    @Test
    void aFileInARepositoryComesWithItsNeighbours() {
        hub.files.put("en/voice.onnx", weights);
        hub.files.put("en/voice.onnx.json", "{}".getBytes(UTF_8));

        Checkpoint voice = open("acme/model/en/voice.onnx@v1");

        assertThat(voice.namedFile()).contains("voice.onnx");
        assertThat(voice.files()).containsOnlyKeys("voice.onnx", "voice.onnx.json");
        assertThat(voice.file("voice.onnx")).hasBinaryContent(weights);
    }

    @Test
    void aDownloadResumesWhereEachConnectionDropped() {
        hub.bytesPerConnection = 20_000;
        List<Long> reported = new ArrayList<>();

        Path file = store().open(ModelSource.parse("acme/model"), (_, done, _) -> reported.add(done))
                .file(WEIGHTS);

        assertThat(file).hasBinaryContent(weights);
        assertThat(hub.requestsFor(WEIGHTS))
                .extracting(Request::range)
                .containsExactly(null, "bytes=20000-", "bytes=40000-", "bytes=60000-", "bytes=80000-");
        assertThat(reported).isSorted().endsWith(100_000L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLaterStartResumesWhatAnEarlierOneLeft(boolean ignoresRanges) {
        hub.reach = 30_000;
        hub.ignoresRanges = ignoresRanges;
        assertFails(
                () -> open("acme/model").file(WEIGHTS),
                Reason.NO_NETWORK,
                "acme/model/model.safetensors",
                "downloads resume");
        hub.reach = Integer.MAX_VALUE;
        hub.requests.clear();

        assertThat(open("acme/model").file(WEIGHTS)).hasBinaryContent(weights);
        assertThat(hub.requests).extracting(Request::range).containsExactly("bytes=30000-");
    }

    @ParameterizedTest
    @ValueSource(strings = {WEIGHTS, "config.json"})
    void aFileWithABadChecksumIsNeverKept(String name) {
        hub.corrupts = true;
        assertFails(() -> open("acme/model").file(name), Reason.CHECKSUM, name, MockHub.id(hub.files.get(name)));
        hub.corrupts = false;

        assertThat(open("acme/model").file(name)).hasBinaryContent(hub.files.get(name));
    }

    @Test
    void pinsHoldBeforeAndAfterPreparation() {
        Map<String, String> wrong = Map.of(WEIGHTS, "0".repeat(64));

        assertFails(() -> prepare(wrong), Reason.CHECKSUM, "artifact_sha256", MockHub.id(weights));
        prepare(Map.of());
        assertFails(() -> prepare(wrong), Reason.CHECKSUM, "artifact_sha256", MockHub.id(weights));
        assertFails(() -> prepare(Map.of("config.json", "0".repeat(64))), Reason.CHECKSUM, "config.json");
        assertFails(() -> prepare(Map.of("modle.bin", "0".repeat(64))), Reason.INVALID, "modle.bin", WEIGHTS);
    }

    @Test
    void aGatedModelNeedsATokenThatGoesToTheHubAlone() {
        try (MockHub storage = new MockHub()) {
            storage.files.putAll(hub.files);
            hub.filesServedBy = storage;
            hub.requiredToken = "hf_secret";
            assertFails(() -> open("acme/model"), Reason.GATED, "acme/model is gated", "set HF_TOKEN");
            environment.put("HF_TOKEN", "hf_secret");

            assertThat(open("acme/model").file(WEIGHTS)).hasBinaryContent(weights);
            assertThat(storage.requests).extracting(Request::authorization).containsExactly((String) null);
        }
    }

    @Test
    void aFileWhoseHashIsHiddenFromTheListingIsStillChecked() {
        try (MockHub storage = new MockHub()) {
            storage.files.putAll(hub.files);
            hub.filesServedBy = storage;
            hub.masksHashes = true;
            hub.linksHashes = false;
            assertFails(() -> open("acme/model").file(WEIGHTS), Reason.CHECKSUM, "no hash", "artifact_sha256");

            hub.linksHashes = true;
            storage.corrupts = true;
            assertFails(() -> open("acme/model").file(WEIGHTS), Reason.CHECKSUM, "failed its checksum");

            storage.corrupts = false;
            assertThat(open("acme/model").file(WEIGHTS)).hasBinaryContent(weights);
        }
    }

    @Test
    void failuresNameTheirCauseAndRemedy() {
        assertFails(() -> open("acme/nothing"), Reason.MISSING, "acme/nothing", "Check the name");
        assertFails(() -> open("acme/model@v9"), Reason.MISSING, "acme/model@v9", "revision");
        assertFails(() -> open("acme/../../etc"), Reason.INVALID, "owner/name");
        assertFails(() -> open(home.resolve("absent").toString()), Reason.MISSING, "absent", "Correct the path");
        hub.claimedExtraBytes = 1L << 60;
        assertFails(() -> open("acme/model").file(WEIGHTS), Reason.DISK_FULL, "is full", "SEGUE_HOME");
        hub.close();
        assertFails(() -> open("acme/other"), Reason.NO_NETWORK, "acme/other", "HF_ENDPOINT");
    }

    @Test
    void namesThatLeadOutOfTheStoreAreNotListed() {
        hub.files.put("../escape", weights);
        hub.files.put(".listing.json", weights);

        assertThat(open("acme/model").files()).containsOnlyKeys("config.json", WEIGHTS);
    }

    @Test
    void threadsThatAskTogetherDownloadOnce() {
        List<Path> files = IntStream.range(0, 8)
                .parallel()
                .mapToObj(_ -> open("acme/model").file(WEIGHTS))
                .distinct()
                .toList();

        assertThat(files).hasSize(1);
        assertThat(hub.requestsFor(WEIGHTS)).hasSize(1);
    }

    @Test
    void theHuggingFaceCacheIsUsedOnlyWhileItIsSound() throws IOException {
        Path cached = fillHuggingFaceCache();
        assertThat(open("acme/model").file(WEIGHTS)).isEqualTo(cached);
        assertThat(hub.requestsFor(WEIGHTS)).isEmpty();

        Files.write(cached, new byte[weights.length]);

        assertThat(open("acme/model").file(WEIGHTS)).hasBinaryContent(weights);
    }

    @Test
    void offlineTheHuggingFaceCacheStandsInForTheHub() throws IOException {
        fillHuggingFaceCache();
        environment.put("HF_HUB_OFFLINE", "1");

        assertThat(prepare(Map.of()).file(WEIGHTS)).hasBinaryContent(weights);
        assertFails(() -> open("acme/model").config(), Reason.NO_NETWORK, "config.json", "segue pull");
        assertThat(hub.requests).isEmpty();

        environment.remove("HF_HUB_OFFLINE");
        assertThat(open("acme/model").config().has("model_type")).isTrue();
    }

    @Test
    void aConfigFoundInTheHuggingFaceCacheOutlivesIt() throws IOException {
        Files.write(fillHuggingFaceCache().resolveSibling("config.json"), hub.files.get("config.json"));
        open("acme/model").config();

        Disk.deleteTree(home.resolve(".cache/huggingface"));

        assertThat(open("acme/model").config().has("model_type")).isTrue();
        assertThat(hub.requestsFor("config.json")).isEmpty();
    }

    @Test
    void aBlobThatTheCacheSharesBetweenRepositoriesIsFoundOffline() throws IOException {
        Path blob = Files.readSymbolicLink(fillHuggingFaceCache());
        Path shared = Files.createDirectories(home.resolve(".cache/huggingface/hub/blobs/ab"))
                .resolve("ab".repeat(32));
        Files.createSymbolicLink(blob, Files.move(blob, shared));
        environment.put("HF_HUB_OFFLINE", "1");

        assertThat(prepare(Map.of()).file(WEIGHTS)).hasBinaryContent(weights);
    }

    @Test
    void aBusyHubIsAskedAgain() {
        hub.busy.addAll(List.of(429, 503, 429, 500));

        assertThat(open("acme/model").file(WEIGHTS)).hasBinaryContent(weights);
    }

    @Test
    void anExpiredTokenDoesNotBlockAPublicModel() {
        hub.refusesEveryToken = true;
        environment.put("HF_TOKEN", "hf_old");

        assertThat(open("acme/model").file(WEIGHTS)).hasBinaryContent(weights);
    }

    @Test
    void aSavedTokenIsReadFromWhereItsVariableSays() throws IOException {
        hub.requiredToken = "hf_secret";
        environment.put(
                "HF_TOKEN_PATH",
                Files.writeString(home.resolve("elsewhere"), "hf_secret\n").toString());

        assertThat(open("acme/model").file(WEIGHTS)).hasBinaryContent(weights);
    }

    private Path fillHuggingFaceCache() throws IOException {
        Path repository = home.resolve(".cache/huggingface/hub/models--acme--model");
        Path blob =
                Files.write(Files.createDirectories(repository.resolve("blobs")).resolve(MockHub.id(weights)), weights);
        Files.writeString(Files.createDirectories(repository.resolve("refs")).resolve("main"), MockHub.COMMIT);
        return Files.createSymbolicLink(
                Files.createDirectories(repository.resolve("snapshots/" + MockHub.COMMIT))
                        .resolve(WEIGHTS),
                blob);
    }

    private ModelStore store() {
        return ModelStore.fromEnvironment(environment);
    }

    private Checkpoint open(String source) {
        return store().open(ModelSource.parse(source));
    }

    private PreparedModel prepare(Map<String, String> pins) {
        return store().prepare(ModelSource.parse("acme/model", pins), COPY, Progress.NONE);
    }

    static void assertFails(ThrowingCallable work, Reason reason, String... words) {
        assertThatExceptionOfType(ModelException.class)
                .isThrownBy(work)
                .withMessageContainingAll(words)
                .extracting(ModelException::reason)
                .isEqualTo(reason);
    }
}
