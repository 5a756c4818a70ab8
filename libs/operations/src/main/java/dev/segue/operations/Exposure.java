package dev.segue.operations;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.plan.GatewaySettings;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.Map;

/** Keeps a service that asks nothing of its callers off the network, unless its operator says that it is open. */
public final class Exposure {
    private static final String OPEN = "SEGUE_OPEN";

    private Exposure() {}

    public static void checkGateway(String host, GatewaySettings settings, Map<String, String> environment) {
        if (settings.keysFile() == null
                && !Secret.from(environment, "SEGUE_API_KEY").isSet()) {
            check(host, environment, "Set SEGUE_API_KEY to the key that clients are to send");
        }
    }

    public static void checkStage(String host, Map<String, String> environment) {
        if (!MeshSecret.from(environment).secret().isSet()
                && Tls.from(environment).mesh() == null) {
            check(host, environment, "Give it and its gateways the same SEGUE_MESH_SECRET, or SEGUE_MESH_TLS_DIR");
        }
    }

    private static void check(String host, Map<String, String> environment, String remedy) {
        if (!environment.getOrDefault(OPEN, "").strip().matches("(?i)true|1") && !isLoopback(host)) {
            throw new DeploymentException(
                    "On %s, anyone who can reach this service could use it. %s; or set %s=true if it is meant to be open."
                            .formatted(host, remedy, OPEN));
        }
    }

    private static boolean isLoopback(String host) {
        try {
            // An empty name is loopback to the JDK, and every address to a server.
            return !host.isBlank()
                    && Arrays.stream(InetAddress.getAllByName(host)).allMatch(InetAddress::isLoopbackAddress);
        } catch (UnknownHostException e) {
            throw new DeploymentException("Cannot listen on " + host + ", which is not a known host.", e);
        }
    }
}
