package dev.segue.gateway.edge;

import dev.segue.operations.Secret;
import dev.segue.proto.SegueException;
import dev.segue.v1.FailureCode;
import io.grpc.Metadata;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The key that guards every edge, if one is set. */
public final class ApiKey {

    public static final Metadata.Key<String> GRPC_HEADER =
            Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

    private static final String BEARER = "Bearer ";

    private final Secret key;

    private ApiKey(Secret key) {
        this.key = key;
    }

    public static ApiKey from(Map<String, String> environment) {
        return new ApiKey(Secret.from(environment, "SEGUE_API_KEY"));
    }

    public boolean isRequired() {
        return key.isSet();
    }

    /** The header with which this gateway calls its peers. */
    String authorization() {
        return BEARER + key.reveal();
    }

    /** Checks the value of an {@code Authorization} header. */
    public void check(@Nullable String authorization) {
        if (!isRequired()) {
            return;
        }
        if (authorization == null || !authorization.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
            throw refusal("This gateway needs an API key. Send it as `Authorization: Bearer KEY`.");
        }
        if (!key.matches(new Secret(authorization.substring(BEARER.length())))) {
            throw refusal("The API key is wrong.");
        }
    }

    private static SegueException refusal(String message) {
        return new SegueException(FailureCode.FAILURE_CODE_UNAUTHENTICATED, message);
    }
}
