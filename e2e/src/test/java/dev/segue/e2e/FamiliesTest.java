package dev.segue.e2e;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Map;
import org.junit.jupiter.api.Test;

class FamiliesTest {
    @Test
    void eachGivesUpstreamsTokens() {
        assumeTrue(System.getenv("SEGUE_TEST_LLAMA_SERVER") != null, "SEGUE_TEST_LLAMA_SERVER is not set");
        Programs.pytest("test_families.py", Map.of());
    }
}
