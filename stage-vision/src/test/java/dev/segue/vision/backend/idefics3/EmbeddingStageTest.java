package dev.segue.vision.backend.idefics3;

import static dev.segue.v1.ImageDetail.IMAGE_DETAIL_HIGH;
import static dev.segue.v1.ImageDetail.IMAGE_DETAIL_LOW;
import static dev.segue.vision.TestImages.image;
import static dev.segue.vision.TestImages.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.model.ModelSpec;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.harness.HarnessCall;
import dev.segue.harness.StageHarness;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageFacts;
import dev.segue.models.onnx.RunControl;
import dev.segue.v1.Abilities;
import dev.segue.v1.CallOpen;
import dev.segue.v1.EncodeRequest;
import dev.segue.v1.EncodeResponse;
import dev.segue.v1.ExecutionPlan;
import dev.segue.v1.ImageView;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class EmbeddingStageTest {
    private static final Limits LIMITS = new Limits(2, 4, 1 << 20, 150_000, 1, 1, 1, 1, 1, 60);
    private static final EncodeRequest RED = request("red-96x96.png");
    private static final EncodeRequest FOUR_TILES = request(image("icon-16x16.png"), IMAGE_DETAIL_HIGH);

    private final GatedEncoder encoder = new GatedEncoder();
    private EmbeddingStage stage;
    private StageHarness<EncodeRequest, EncodeResponse> harness;

    private void start(long cacheBytes, String fingerprint) {
        Idefics3Backend backend = new Idefics3Backend(ModelSpec.of("test/model"), "cpu", 4, 1_000_000, cacheBytes);
        StageFacts facts = new StageFacts(
                ExecutionPlan.getDefaultInstance(),
                Abilities.newBuilder().setModelFingerprint(fingerprint).build(),
                0);
        stage = new EmbeddingStage(backend, LIMITS, facts, new Tiler(64, 128, 4), encoder);
        harness = new StageHarness<>(
                StageContext.of(StagePlan.unbudgeted(1, backend, 1).withLimits(LIMITS)), stage);
    }

    @AfterEach
    void nothingIsLeft() {
        assertThat(stage.leased()).containsEntry("pictures", 0L);
        harness.close();
    }

    @Test
    void eachTileIsSentBeforeTheNextIsDone() {
        start(0, "a");
        HarnessCall<EncodeRequest, EncodeResponse> call = harness.open().send(FOUR_TILES);
        int[] reds = {220, 30, 30, 240};

        for (int index = 0; index < 4; index++) {
            encoder.allow(1);
            ImageView tile = call.next().orElseThrow().getView();
            assertThat(tile.getIndex()).isEqualTo(index);
            assertThat(tile.getCount()).isEqualTo(5);
            assertThat(tile.getEmbeddings().byteAt(0) & 0xFF).isEqualTo(reds[index]);
        }
        encoder.allow(1);
        assertThat(call.rest().getFirst().getView().getBefore()).endsWith("<global-img>");
    }

    @Test
    void theCacheIsKeyedByContentAndGridAndDropsTheLeastRecentlyUsed() {
        start(2500, "a");
        encoder.allow(100);

        ImageView red = views(RED).getFirst();
        views(request("quadrants.png"));
        assertThat(views(request(image("red-96x96.png"), IMAGE_DETAIL_LOW))).containsExactly(red);
        assertThat(encoder.begun).hasValue(2);

        views(request("quadrants.gif"));
        views(RED);
        assertThat(encoder.begun).hasValue(3);
        views(request("quadrants.png"));
        assertThat(stage.counters()).containsEntry("cache_hits", 2L).containsEntry("cache_misses", 4L);
        assertThat(views(request(image("red-96x96.png"), IMAGE_DETAIL_HIGH)))
                .extracting(ImageView::getKey)
                .doesNotHaveDuplicates()
                .doesNotContain(red.getKey());
    }

    @Test
    void oneKeysPictureIsNoCacheHitForAnother() {
        start(1 << 20, "a");
        encoder.allow(3);
        for (String key : List.of("shop", "desk", "shop")) {
            harness.open(CallOpen.newBuilder()
                            .setCallId(UUID.randomUUID().toString())
                            .setCacheScope(key)
                            .build())
                    .send(RED)
                    .rest();
        }
        assertThat(stage.counters()).containsEntry("cache_hits", 1L).containsEntry("cache_misses", 2L);
    }

    @Test
    void anotherModelGivesAnotherKey() {
        encoder.allow(2);
        start(0, "a");
        String key = views(RED).getFirst().getKey();
        harness.close();

        start(0, "b");

        assertThat(views(RED).getFirst().getKey()).isNotEqualTo(key);
    }

    @Test
    void aCachedPictureDoesNotWaitBehindCompute() throws InterruptedException {
        start(1 << 20, "a");
        encoder.allow(1);
        views(RED);
        encoder.awaitRun();
        HarnessCall<EncodeRequest, EncodeResponse> busy = harness.open().send(FOUR_TILES);
        encoder.awaitRun();

        assertThat(views(RED)).hasSize(1);
        busy.abort();
    }

    @Test
    void simultaneousCallsEncodeOnceEvenIfTheFirstIsAborted() throws InterruptedException {
        start(0, "a");
        HarnessCall<EncodeRequest, EncodeResponse> first = harness.open().send(FOUR_TILES);
        encoder.allow(1);
        encoder.awaitRun();
        RunControl secondView = encoder.awaitRun();
        HarnessCall<EncodeRequest, EncodeResponse> second = harness.open().send(FOUR_TILES);
        assertThat(second.next()).isEqualTo(first.next());

        assertThat(first.abort().getAborted()).isTrue();

        assertThat(secondView.terminated()).isFalse();
        encoder.allow(4);
        assertThat(second.rest()).hasSize(4);
        assertThat(encoder.begun).hasValue(5);
    }

    @Test
    void anAbortIsAnsweredOnlyOnceComputeHasStopped() throws InterruptedException {
        start(1 << 20, "a");
        HarnessCall<EncodeRequest, EncodeResponse> call = harness.open().send(RED);
        encoder.awaitRun();

        assertThat(call.abort().getAborted()).isTrue();

        assertThat(encoder.running).isFalse();
        encoder.allow(1);
        assertThat(views(RED)).hasSize(1);
    }

    @Test
    void abortingACallThatWaitsLeavesTheRunningOneAlone() throws InterruptedException {
        start(0, "a");
        HarnessCall<EncodeRequest, EncodeResponse> running = harness.open().send(RED);
        encoder.awaitRun();

        assertThat(harness.open().send(FOUR_TILES).abort().getAborted()).isTrue();

        encoder.allow(1);
        assertThat(running.rest()).hasSize(1);
        assertThat(encoder.begun).hasValue(1);
    }

    @Test
    void refusalsNameTheirCauseAndCostNoEncoding() {
        start(0, "a");

        assertThatThrownBy(() -> views(request("quadrants.bmp"))).hasMessageContainingAll("max_input_bytes", "150000");
        assertThatThrownBy(() -> views(request("huge-30000x30000.png")))
                .hasMessageContainingAll("30000x30000", "max_pixels");
        assertThatThrownBy(() -> views(request("truncated.jpg"))).hasMessageContaining("truncated");
        assertThat(encoder.begun).hasValue(0);
    }

    private List<ImageView> views(EncodeRequest request) {
        return harness.open().send(request).endInput().rest().stream()
                .map(EncodeResponse::getView)
                .toList();
    }
}
