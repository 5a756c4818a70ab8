package dev.segue.e2e;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.segue.launcher.Mesh;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** The main job again, with the default model as GGUF and mmproj on current llama.cpp. */
class CurrentEngineTest extends MainJobTest {
    private static Mesh mesh;

    @BeforeAll
    static void start() {
        assumeTrue(System.getenv("SEGUE_TEST_MODELS") != null, "SEGUE_TEST_MODELS is not set");
        // Unlike the shared mesh, this one has the default liveness_timeout.
        mesh = Mesh.start(SharedMesh.config("""
                stages:
                  - backend: {name: onnx.whisper.v1}
                  - backend: {name: llamacpp.mtmd.v1, model: '%1$s/smolvlm'}
                  - backend: {name: llamacpp.text.v2, model: '%1$s/smolvlm'}
                  - backend: {name: onnx.piper.v1}
                """.formatted(System.getenv("SEGUE_TEST_MODELS"))));
    }

    @AfterAll
    static void stop() {
        if (mesh != null) {
            mesh.close();
        }
    }

    @Override
    Mesh mesh() {
        return mesh;
    }
}
