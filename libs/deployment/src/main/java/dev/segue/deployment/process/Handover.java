package dev.segue.deployment.process;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.plan.GatewaySettings;
import dev.segue.deployment.plan.ModelPair;
import dev.segue.deployment.plan.StagePlan;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * What a stage's process is given in place of deploy.yaml, so that it need know only its own backend, and a restart runs
 * what was planned and reserved even if the file has since been edited. It is one line of JSON between two processes of
 * the same build, and is never stored.
 *
 * @param pair none for a gateway's own replicas, which all have one plan
 */
public record Handover(StagePlan plan, GatewaySettings gateway, ModelPair pair) {
    /** Several times the largest deploy.yaml that is read. */
    private static final int MAX_BYTES = 8 << 20;

    private static final JsonMapper JSON = JsonMapper.builder()
            .addMixIn(Backend.class, Tagged.class)
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .build();

    @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS)
    private interface Tagged {}

    /** In ASCII. */
    public String toLine() {
        return JSON.writeValueAsString(this);
    }

    /** Reads one line, and nothing beyond it. */
    static Handover read(InputStream in) {
        try {
            ByteArrayOutputStream line = new ByteArrayOutputStream();
            for (int next = in.read(); next >= 0 && next != '\n' && line.size() < MAX_BYTES; next = in.read()) {
                line.write(next);
            }
            return JSON.readValue(line.toByteArray(), Handover.class);
        } catch (IOException | JacksonException e) {
            throw new DeploymentException(
                    "Cannot read the stage's plan. Start a stage with `segue stage`; if Segue was rebuilt, restart the gateway.",
                    e);
        }
    }
}
