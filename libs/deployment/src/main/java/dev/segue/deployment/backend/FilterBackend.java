package dev.segue.deployment.backend;

import dev.segue.deployment.FilterPlan;
import dev.segue.deployment.StageRole;
import java.util.Optional;

/** The user's own {@code segue.v1.FilterService}. Segue never runs it, so it always has an endpoint. */
public record FilterBackend(FilterPlan plan) implements Backend {
    public static final String NAME = "external.filter.v1";

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public StageRole role() {
        return StageRole.FILTER;
    }

    @Override
    public Optional<FilterPlan> filter() {
        return Optional.of(plan);
    }
}
