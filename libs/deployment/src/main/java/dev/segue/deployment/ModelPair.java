package dev.segue.deployment;

import dev.segue.deployment.backend.Idefics3Backend;
import dev.segue.deployment.backend.LibllamaBackend;
import dev.segue.deployment.backend.LlamaBackend;
import dev.segue.deployment.backend.MtmdBackend;
import dev.segue.deployment.config.DeployFile;

/**
 * The models that one deploy.yaml joins by embeddings. While a change rolls out, replicas have read different files, and
 * these names tell which still belong together. Each is empty if the file has no such stage.
 */
public record ModelPair(String encoder, String thinker) {
    public static final ModelPair NONE = new ModelPair("", "");

    static ModelPair of(DeployFile file, int stageId) {
        return new ModelPair(name(file, stageId, StageRole.VISION), name(file, stageId, StageRole.THINKER));
    }

    /** Hosts may keep a local model in different folders, so it goes by its last name. */
    private static String name(DeployFile file, int stageId, StageRole role) {
        String source = file.beside(stageId, role).stream()
                .findFirst()
                .map(stage -> switch (stage.backend()) {
                    case Idefics3Backend backend -> backend.model().source();
                    case MtmdBackend backend -> backend.model().source();
                    case LlamaBackend backend -> backend.model().source();
                    case LibllamaBackend backend -> backend.model().source();
                    default -> "";
                })
                .orElse("");
        return source.startsWith("/") ? source.substring(source.lastIndexOf('/') + 1) : source;
    }
}
