package dev.segue.deployment;

import java.util.Locale;

/** What a stage does in a pipeline, which has any number of filters and at most one stage in each other role. */
public enum StageRole {
    TRANSCRIBER,
    VISION,
    THINKER,
    TALKER,
    FILTER;

    /** The role's name in messages, status reports and metrics. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
