package dev.segue.gateway;

import dev.segue.deployment.Notice;
import dev.segue.deployment.plan.Plan;
import dev.segue.deployment.planner.Plans;
import dev.segue.deployment.process.Supervisor;
import dev.segue.launcher.ProgressBars;
import dev.segue.operations.Exposure;
import dev.segue.operations.Logs;
import dev.segue.operations.Tls;
import java.security.Security;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** The gateway process. */
public final class GatewayMain {
    private GatewayMain() {}

    public static void main(String[] args) {
        // Endpoints are polled to find new replicas, which the JDK's own cache of names would hide.
        Security.setProperty("networkaddress.cache.ttl", "1");
        Security.setProperty("networkaddress.cache.negative.ttl", "1");
        Supervisor supervisor = Supervisor.of(args);
        supervisor.exitWithParent();
        try {
            Logs.start("gateway");
            GatewayArguments arguments = GatewayArguments.parse(args);
            Plan plan = Plans.load(arguments.config());
            Exposure.checkGateway(arguments.host(), plan.gateway(), System.getenv());
            Consumer<Notice.Progress> progress =
                    List.of(args).contains("--supervised") ? supervisor::tell : ProgressBars.onStandardError()::update;
            Gateway gateway = new Gateway(plan, System.getenv(), progress);
            Runtime.getRuntime().addShutdownHook(new Thread(gateway::close, "shutdown"));
            Notice.Ready ports = gateway.serve(arguments.host(), arguments.httpPort(), arguments.grpcPort());
            LoggerFactory.getLogger(GatewayMain.class)
                    .info(
                            "Serving {}://{}:{} and gRPC on port {}",
                            Tls.from(System.getenv()).edge() == null ? "http" : "https",
                            arguments.host(),
                            ports.httpPort(),
                            ports.grpcPort());
            supervisor.tell(ports);
        } catch (RuntimeException e) {
            supervisor.fail(e);
        }
    }
}
