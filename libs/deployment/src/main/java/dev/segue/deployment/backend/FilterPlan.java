package dev.segue.deployment.backend;

import java.time.Duration;

/**
 * Where a filter stands in its pipelines.
 *
 * @param timeout how long it may take over one answer
 */
public record FilterPlan(Point at, Duration timeout) {
    public enum Point {
        BEFORE_THINKER,
        AFTER_THINKER
    }
}
