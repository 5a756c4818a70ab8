package dev.segue.transcriber;

import dev.segue.kit.StageApplication;
import dev.segue.models.ModelStore;

/** The transcriber's process. */
public final class TranscriberMain {
    private TranscriberMain() {}

    public static void main(String[] args) {
        StageApplication.run(args, new Transcriber(ModelStore.fromEnvironment()));
    }
}
