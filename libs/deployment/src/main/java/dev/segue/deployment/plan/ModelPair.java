package dev.segue.deployment.plan;

/**
 * The models that one deploy.yaml joins by embeddings. While a change rolls out, replicas have read different files, and
 * these names tell which still belong together. Each is empty if the file has no such stage.
 */
public record ModelPair(String encoder, String thinker) {
    public static final ModelPair NONE = new ModelPair("", "");
}
