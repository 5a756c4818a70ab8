package dev.segue.vision.backend.idefics3;

import static dev.segue.v1.ImageDetail.IMAGE_DETAIL_HIGH;
import static dev.segue.v1.ImageDetail.IMAGE_DETAIL_LOW;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.segue.deployment.model.ModelSpec;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.harness.HarnessCall;
import dev.segue.harness.StageHarness;
import dev.segue.kit.StageContext;
import dev.segue.models.ModelStore;
import dev.segue.v1.EncodeRequest;
import dev.segue.v1.EncodeResponse;
import dev.segue.v1.ExecutionPlan;
import dev.segue.v1.ImageDetail;
import dev.segue.v1.ImageView;
import dev.segue.vision.TestImages;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The default model, against what scripts/reference/vision.py got from transformers. */
@Tag("models")
class ReferenceTest {
    private static final String MODEL = "HuggingFaceTB/SmolVLM-500M-Instruct";

    private static StageHarness<EncodeRequest, EncodeResponse> stage;

    @BeforeAll
    static void load() {
        Idefics3Backend backend = new Idefics3Backend(ModelSpec.of(MODEL), "cpu", 16, 100_000_000, 1 << 20);
        StageContext context = StageContext.of(StagePlan.unbudgeted(1, backend, 2));
        stage = new StageHarness<>(context, new Idefics3Factory(backend, ModelStore.fromEnvironment()).load(context));
    }

    @AfterAll
    static void close() {
        stage.close();
    }

    @Test
    void oneViewMatches() {
        assertMatches(views("reference/scene.jpg", IMAGE_DETAIL_LOW).getFirst(), "scene.jpg.low");
        assertMatches(
                views("images/text-transparent-rgba.png", IMAGE_DETAIL_LOW).getFirst(),
                "text-transparent-rgba.png.low");
    }

    @Test
    void tilesAndTheirWholeViewMatch() {
        List<ImageView> views = views("reference/scene.jpg", IMAGE_DETAIL_HIGH);

        assertThat(views).hasSize(13);
        assertMatches(views.get(6), "scene.jpg.high");
        assertMatches(views.get(12), "scene.jpg.high");
    }

    @Test
    void aLongPageIsTiledUnaskedAndCanBeAbortedInsideTheGraph() {
        try (HarnessCall<EncodeRequest, EncodeResponse> call = stage.open()) {
            ImageView first = call.send(TestImages.request("page-1080x12000.png"))
                    .next()
                    .orElseThrow()
                    .getView();

            assertThat(call.sendAbort().rest()).isEmpty();
            assertThat(call.awaitEnd().getAborted()).isTrue();
            assertThat(first.getCount()).isEqualTo(5);
            assertMatches(first, "page-1080x12000.png.high");
        }
    }

    @Test
    void theReportNamesTheModelAndItsHashes() {
        ExecutionPlan plan = stage.describe().getStatus().getExecutionPlan();

        assertThat(plan.getModel()).isEqualTo(MODEL);
        assertThat(plan.getModelRevision()).matches("[0-9a-f]{40}");
        assertThat(plan.getModelHashesOrThrow("model.safetensors")).matches("[0-9a-f]{64}");
    }

    private static List<ImageView> views(String path, ImageDetail detail) {
        return stage.open().send(TestImages.request(TestImages.resource(path), detail)).endInput().rest().stream()
                .map(EncodeResponse::getView)
                .toList();
    }

    private static void assertMatches(ImageView view, String name) {
        ByteString expected = TestImages.resource("reference/" + name + "." + view.getIndex() + ".int8");
        FloatBuffer actual = view.getEmbeddings()
                .asReadOnlyByteBuffer()
                .order(ByteOrder.LITTLE_ENDIAN)
                .asFloatBuffer();
        assertThat(view.getTokens()).isEqualTo(64);
        assertThat(actual.remaining()).isEqualTo(expected.size());

        int width = expected.size() / view.getTokens();
        double meanCosine = 0;
        for (int start = 0; start < expected.size(); start += width) {
            double both = 0;
            double ours = 0;
            double theirs = 0;
            for (int i = start; i < start + width; i++) {
                both += actual.get(i) * expected.byteAt(i);
                ours += Math.pow(actual.get(i), 2);
                theirs += Math.pow(expected.byteAt(i), 2);
            }
            meanCosine += both / Math.sqrt(ours * theirs) / view.getTokens();
        }
        assertThat(meanCosine).as("%s, view %d", name, view.getIndex()).isGreaterThanOrEqualTo(0.99);
    }
}
