package dev.segue.gateway.access;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.config.KeysFile;
import dev.segue.deployment.plan.PipelinePlan;
import dev.segue.deployment.plan.Plan;
import dev.segue.operations.Secret;
import dev.segue.proto.SegueException;
import dev.segue.v1.FailureCode;
import io.grpc.Metadata;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The keys that open a gateway: the operator's, and those in the keys file. Safe for any thread. */
public final class Keyring {
    public static final Metadata.Key<String> GRPC_HEADER =
            Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);
    public static final String BEARER = "Bearer ";

    private static final Logger log = LoggerFactory.getLogger(Keyring.class);

    private final Secret operatorKey;
    private final @Nullable Path file;
    private final Set<String> pipelines;
    private volatile KeysFile named = new KeysFile(Map.of());
    private String inForce = "";
    private String lastSeen = "";
    private String lastComplaint = "";

    /** @throws DeploymentException if the keys file cannot be used */
    public Keyring(Plan plan, Map<String, String> environment) {
        operatorKey = Secret.from(environment, "SEGUE_API_KEY");
        pipelines = plan.pipelines().stream().map(PipelinePlan::name).collect(Collectors.toSet());
        file = plan.gateway().keysFile();
        if (file != null) {
            adopt(KeysFile.text(file), file);
        }
    }

    public boolean isRequired() {
        return operatorKey.isSet() || file != null;
    }

    /** Takes the value of an {@code Authorization} header, and refuses a key that is missing or wrong. */
    public Team identify(@Nullable String authorization) {
        if (!isRequired()) {
            return Team.operator(operatorKey);
        }
        if (authorization == null || !authorization.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
            throw refusal("This gateway needs an API key. Send it as `Authorization: Bearer KEY`.");
        }
        return holderOf(new Secret(authorization.substring(BEARER.length())))
                .orElseThrow(() -> refusal("The API key is wrong."));
    }

    /** Whether a team that was let in earlier would be now. */
    public boolean stillAdmits(Team team, String pipeline) {
        return team.isOperator()
                || holderOf(team.key())
                        .filter(now -> now.name().equals(team.name()) && now.mayUse(pipeline))
                        .isPresent();
    }

    /**
     * Looks at the keys file. A change counts once it has been seen twice running, so that a file which is half written
     * does not lock anyone out. One that cannot be used leaves the keys as they were.
     */
    public synchronized void poll() {
        if (file == null) {
            return;
        }
        try {
            String text = KeysFile.text(file);
            boolean settled = text.equals(lastSeen);
            lastSeen = text;
            if (settled && !text.equals(inForce)) {
                adopt(text, file);
            }
        } catch (DeploymentException e) {
            String complaint = String.valueOf(e.getMessage());
            if (!complaint.equals(lastComplaint)) {
                log.error("The keys stay as they were. {}", complaint);
            }
            lastComplaint = complaint;
        }
    }

    private Optional<Team> holderOf(Secret key) {
        if (!key.isSet()) {
            return Optional.empty();
        }
        return operatorKey.matches(key)
                ? Optional.of(Team.operator(key))
                : Optional.ofNullable(named.byDigest().get(key.digest())).map(grant -> new Team(grant, key));
    }

    /** A pipeline that is not here is no error, since gateways share the file while a new one rolls out. */
    private void adopt(String text, Path from) {
        named = KeysFile.parse(text, from);
        inForce = text;
        lastComplaint = "";
        log.info("Read {} keys from {}", named.byDigest().size(), from);
        for (KeysFile.Grant grant : Set.copyOf(named.byDigest().values())) {
            if (!pipelines.containsAll(grant.pipelines())) {
                log.warn("The key {} names a pipeline that is not one of {}", grant.name(), pipelines);
            }
        }
    }

    private static SegueException refusal(String message) {
        return new SegueException(FailureCode.FAILURE_CODE_UNAUTHENTICATED, message);
    }
}
