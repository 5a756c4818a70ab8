package dev.segue.deployment.planner;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.config.DeployFile;
import dev.segue.deployment.plan.Plan;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns deploy.yaml into a {@link Plan}. Sizing reads each local stage's model configuration, which may mean one small
 * download; it never fetches weights. A stage with an {@code endpoint} is not sized, so it needs no model.
 *
 * <p>Every method throws {@link DeploymentException} if the pipeline is not valid or does not fit its own budget.
 */
public final class Plans {
    /**
     * A system property that narrows {@link #load} to some roles, such as {@code thinker,talker}. It is how a mesh
     * that is started for one question leaves out the stages that the question does not need.
     */
    public static final String ROLES_PROPERTY = "segue.roles";

    /** With {@link #ROLES_PROPERTY}, the one pipeline to keep. Without it, that is the first. */
    public static final String PIPELINE_PROPERTY = "segue.pipeline";

    private Plans() {}

    /** Reads a file, or gives the default pipeline for null. */
    public static Plan load(@Nullable Path config) {
        return explain(config).plan();
    }

    /** As {@link #load}, with the terms that make up each stage's demand. */
    public static SizedPlan explain(@Nullable Path config) {
        DeployFile file = DeployFile.read(config);
        String roles = System.getProperty(ROLES_PROPERTY);
        if (roles != null) {
            Set<String> labels = Set.copyOf(Arrays.asList(roles.split(",", -1)));
            file = file.keeping(
                    System.getProperty(PIPELINE_PROPERTY, ""),
                    Arrays.stream(StageRole.values())
                            .filter(role -> labels.contains(role.label()))
                            .collect(Collectors.toSet()));
        }
        return Planner.forThisHost().plan(file);
    }

    /** Reads the text of a file, whose relative paths start from {@code baseDir}. */
    public static Plan parse(String yaml, Path baseDir) {
        return Planner.forThisHost().plan(DeployFile.parse(yaml, baseDir)).plan();
    }
}
