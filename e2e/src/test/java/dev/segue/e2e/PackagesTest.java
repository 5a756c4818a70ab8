package dev.segue.e2e;

import java.util.Map;
import org.junit.jupiter.api.Test;

/** The ways in which Segue is shipped. */
class PackagesTest {
    @Test
    void theChartInstallsAndItsServicesAnswer() {
        Programs.pytest("test_helm.py", Map.of(), "helm", "kube-apiserver", "etcd", "openssl");
    }

    @Test
    void aCheckoutShowsItsBuildsProgress() {
        Programs.pytest("test_build.py", Map.of());
    }

    @Test
    void composeAndTheArchive() {
        Programs.pytest("test_packages.py", Map.of(), "docker-compose");
    }
}
