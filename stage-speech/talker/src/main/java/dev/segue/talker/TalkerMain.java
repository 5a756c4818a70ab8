package dev.segue.talker;

import dev.segue.kit.StageApplication;
import dev.segue.models.ModelStore;

/** The talker's process. */
public final class TalkerMain {
    private TalkerMain() {}

    public static void main(String[] args) {
        StageApplication.run(args, new TalkerFactory(ModelStore.fromEnvironment()));
    }
}
