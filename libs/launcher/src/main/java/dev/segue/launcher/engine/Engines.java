package dev.segue.launcher.engine;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.LlamaLibrary;
import dev.segue.deployment.backend.OnLibllama;
import dev.segue.deployment.backend.OnOnnxRuntime;
import dev.segue.deployment.host.Gpus;
import dev.segue.models.ModelException;
import dev.segue.models.OnnxLibrary;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** What a stage needs beside its jars. It is got before the stage starts, so no compiler counts against the stage's lease. */
public final class Engines {
    /** How many nodes are launched at once. With a quarter of the usual, a GPU begins sooner, and a step is 3% shorter. */
    private static final String GRAPH_CHUNK = "GGML_CUDA_GRAPH_CHUNK_SIZE";

    private Engines() {}

    /**
     * Gets the backend's library if that has not been done.
     *
     * @return the variables that lead the stage's process to it
     * @throws DeploymentException with the cause and the remedy
     */
    public static Map<String, String> provide(Backend backend, Workshop shop) {
        Map<String, String> variables = new HashMap<>(backend.gpu().isPresent() ? Gpus.ORDER : Map.of());
        Optional<LlamaLibrary> llama =
                backend instanceof OnLibllama user ? Optional.of(user.library()) : Optional.empty();
        if (llama.isPresent() && shop.variable(GRAPH_CHUNK).isEmpty()) {
            variables.put(GRAPH_CHUNK, "128");
        }
        try {
            if (llama.isPresent() && llama.get().folder(shop.environment()).isEmpty()) {
                variables.put(
                        LlamaLibrary.VARIABLE,
                        LlamaBuild.forThisHost(backend.gpu(), shop).toString());
            } else if (backend instanceof OnOnnxRuntime
                    && backend.gpu().isPresent()
                    && shop.variable(OnnxLibrary.VARIABLE).isEmpty()) {
                variables.put(OnnxLibrary.VARIABLE, OnnxGpuBuild.get(shop).toString());
            }
        } catch (ModelException e) {
            throw new DeploymentException(String.valueOf(e.getMessage()), e);
        }
        return variables;
    }
}
