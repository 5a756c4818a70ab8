package dev.segue.vision.backend.idefics3;

import dev.segue.models.ModelSource;
import dev.segue.models.ModelStore;
import dev.segue.models.PreparedModel;
import dev.segue.models.Progress;
import dev.segue.models.onnx.OnnxSession;

/** A checkpoint's vision tower and connector, prepared and ready to load. */
public final class Idefics3Model {
    private final Idefics3Backend backend;
    private final PreparedModel prepared;
    private final Idefics3Config config;

    private Idefics3Model(Idefics3Backend backend, PreparedModel prepared) {
        this.backend = backend;
        this.prepared = prepared;
        this.config = Idefics3Config.read(
                backend.model().source(),
                prepared.json(Idefics3Config.MODEL_FILE),
                prepared.json(Idefics3Config.PROCESSOR_FILE));
    }

    public static Idefics3Model prepare(ModelStore store, Idefics3Backend backend, Progress progress) {
        ModelSource source =
                ModelSource.parse(backend.model().source(), backend.model().artifactSha256());
        return new Idefics3Model(backend, store.prepare(source, Idefics3Recipe.forDevice(backend.device()), progress));
    }

    public PreparedModel prepared() {
        return prepared;
    }

    public Tiler tiler() {
        return new Tiler(config.viewSide(), config.tiledSide(), config.tiles() ? backend.maxTiles() : 0);
    }

    /** Loads the graph and warms it up. */
    public ViewEncoder load(int threads) {
        OnnxSession session = OnnxSession.open(
                prepared.file(Idefics3Recipe.GRAPH_FILE),
                threads,
                backend.device(),
                // A memory pattern would take a second set of buffers, beside those that the arena already holds.
                options -> options.setMemoryPatternOptimization(false));
        OnnxViewEncoder encoder = new OnnxViewEncoder(config, session);
        encoder.warmUp();
        return encoder;
    }
}
