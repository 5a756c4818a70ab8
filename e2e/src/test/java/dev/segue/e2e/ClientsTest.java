package dev.segue.e2e;

import dev.segue.launcher.Mesh;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The clients that are not Java, against the shared mesh. */
class ClientsTest {
    private final Mesh mesh = SharedMesh.get();
    private final Map<String, String> addresses =
            Map.of("SEGUE_HTTP", mesh.httpAddress(), "SEGUE_GRPC", mesh.grpcAddress());

    @Test
    void openAisPythonSdk() {
        Programs.pytest("test_openai.py", addresses);
    }

    @Test
    void itsResponsesApiAndTheAgentsSdk() {
        Programs.pytest("test_responses.py", addresses);
    }

    @Test
    void liveKitAndPipecat() {
        Programs.pytest(Programs.ROOT.resolve(".tools/frameworks/bin/pytest"), "test_frameworks.py", addresses);
    }

    @Test
    void itsRealtimeClient() {
        Programs.pytest("test_realtime.py", addresses);
    }

    @Test
    void theExampleBridgeToATelephone() {
        Programs.pytest("test_twilio.py", addresses);
    }

    @Test
    void grpcurlAndAGeneratedPythonClient() {
        Programs.pytest("test_grpc.py", addresses, "grpcurl");
    }

    @Test
    void theExampleFiltersInPipelinesOfTheirOwn() {
        Programs.pytest("test_filters.py", addresses);
    }

    /** Under three minutes on two quiet cores, and three times that on busy ones. */
    @Test
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void thePageInChromium() {
        Programs.pytest("page", addresses, "chromium", "openssl");
    }
}
