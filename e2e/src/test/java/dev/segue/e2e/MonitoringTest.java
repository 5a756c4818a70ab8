package dev.segue.e2e;

import java.util.Map;
import org.junit.jupiter.api.Test;

class MonitoringTest {
    @Test
    void theDashboardAndTheAlertsReadWhatAMeshServes() {
        Programs.pytest(
                "test_monitoring.py", Map.of("SEGUE_HTTP", SharedMesh.get().httpAddress()), "promtool");
    }
}
