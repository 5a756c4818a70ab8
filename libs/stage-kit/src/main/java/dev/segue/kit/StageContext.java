package dev.segue.kit;

import dev.segue.deployment.Notice;
import dev.segue.deployment.plan.StagePlan;
import java.util.function.Consumer;

/** What the kit gives a backend to start with. */
public record StageContext(StagePlan plan, Cores cores, Consumer<Notice.Progress> onProgress) {
    /** For a stage that runs inside another program, where nobody watches its progress. */
    public static StageContext of(StagePlan plan) {
        return new StageContext(plan, new Cores(plan.threads()), _ -> {});
    }

    /** Reports on a download or a preparation, which is over when {@code done} reaches {@code total}. */
    public void progress(String label, long done, long total) {
        onProgress.accept(new Notice.Progress(done, total, label));
    }
}
