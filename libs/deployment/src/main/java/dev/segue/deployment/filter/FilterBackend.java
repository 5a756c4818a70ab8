package dev.segue.deployment.filter;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.BackendType;
import dev.segue.deployment.backend.FilterPlan;
import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.model.Catalogue;
import dev.segue.deployment.yaml.Section;
import dev.segue.deployment.yaml.Value;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;

/** The user's own {@code segue.v1.FilterService}. Segue never runs it, so it always has an endpoint. */
public record FilterBackend(FilterPlan plan) implements Backend {
    public static final String NAME = "external.filter.v1";

    public static final class Type extends BackendType {
        public Type() {
            super(NAME, StageRole.FILTER, "at timeout");
        }

        @Override
        public Backend read(Section settings, Neighbours neighbours) {
            String at = settings.require("at").matching("(before|after)_thinker", "before_thinker or after_thinker");
            return new FilterBackend(new FilterPlan(
                    FilterPlan.Point.valueOf(at.toUpperCase(Locale.ROOT)),
                    settings.find("timeout").map(Value::duration).orElse(Duration.ofSeconds(5))));
        }
    }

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

    @Override
    public String summary() {
        return plan.at().name().toLowerCase(Locale.ROOT);
    }

    @Override
    public Site site() {
        return Site.ELSEWHERE;
    }

    @Override
    public Footprint footprint(Limits limits, Catalogue models) {
        throw new DeploymentException("A filter is your own service, which Segue does not run.");
    }
}
