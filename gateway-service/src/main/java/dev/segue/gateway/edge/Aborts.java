package dev.segue.gateway.edge;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.segue.gateway.access.Keyring;
import dev.segue.gateway.access.Team;
import dev.segue.gateway.routing.Endpoints;
import dev.segue.gateway.routing.StageChannels;
import dev.segue.gateway.turn.RequestIds;
import dev.segue.gateway.turn.Switchboard;
import dev.segue.proto.SegueException;
import dev.segue.v1.AbortRequest;
import dev.segue.v1.AbortResponse;
import dev.segue.v1.GatewayServiceGrpc;
import io.grpc.ChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.MetadataUtils;
import java.net.ConnectException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Abort by id, wherever the request runs: a load balancer may have given it to one of this gateway's peers. */
public final class Aborts implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Aborts.class);

    /** An external engine can take a couple of seconds to let go. */
    private static final long PEER_TIMEOUT_S = 10;

    /** What a peer said, with the most telling first. */
    private enum Answer {
        ABORTED,
        SILENT,
        ENDED,
        UNKNOWN
    }

    private final Switchboard switchboard;
    private final ChannelCredentials credentials;

    private final Map<String, ManagedChannel> channels = new HashMap<>();

    public Aborts(Switchboard switchboard, ChannelCredentials credentials) {
        this.switchboard = switchboard;
        this.credentials = credentials;
    }

    /** As {@link Switchboard#abort}. Refuses as unavailable if the request may be with a peer that does not answer. */
    public boolean abort(Team team, String id) {
        return switch (switchboard.isLive(team, RequestIds.checked(id)) ? Answer.UNKNOWN : askPeers(team, id)) {
            case ABORTED -> true;
            case ENDED -> false;
            case UNKNOWN -> switchboard.abort(team, id);
            case SILENT -> throw SegueException.unavailable("A gateway that may hold the request did not answer.");
        };
    }

    @Override
    public synchronized void close() {
        channels.values().forEach(ManagedChannel::shutdownNow);
    }

    /** They have the same keys as this gateway, and are shown the caller's own. */
    private Answer askPeers(Team team, String id) {
        Metadata headers = new Metadata();
        headers.put(Keyring.GRPC_HEADER, Keyring.BEARER + team.key().reveal());
        List<ManagedChannel> peers =
                peers(Endpoints.SYSTEM.resolve(switchboard.plan().gateway().peers()));
        BlockingQueue<Answer> answers = new LinkedBlockingQueue<>();
        peers.forEach(peer -> Thread.startVirtualThread(() -> answers.add(ask(peer, headers, id))));
        Answer best = Answer.UNKNOWN;
        for (int heard = 0; heard < peers.size() && best != Answer.ABORTED; heard++) {
            best = Collections.min(List.of(best, Uninterruptibles.takeUninterruptibly(answers)));
        }
        return best;
    }

    private Answer ask(ManagedChannel peer, Metadata headers, String id) {
        try {
            peer.resetConnectBackoff();
            AbortResponse response = GatewayServiceGrpc.newBlockingStub(peer)
                    .withInterceptors(MetadataUtils.newAttachHeadersInterceptor(headers))
                    .withDeadlineAfter(PEER_TIMEOUT_S, TimeUnit.SECONDS)
                    .abort(AbortRequest.newBuilder()
                            .setRequestId(id)
                            .setOnlyHere(true)
                            .build());
            return response.getAborted() ? Answer.ABORTED : Answer.ENDED;
        } catch (StatusRuntimeException e) {
            // Where nothing listens, nothing runs.
            if (e.getStatus().getCode() == Status.Code.NOT_FOUND || e.getCause() instanceof ConnectException) {
                return Answer.UNKNOWN;
            }
            log.warn("The gateway at {} was not reached for an abort: {}", peer.authority(), e.getMessage());
            return Answer.SILENT;
        }
    }

    private synchronized List<ManagedChannel> peers(List<String> addresses) {
        for (String known : List.copyOf(channels.keySet())) {
            if (!addresses.contains(known)) {
                Objects.requireNonNull(channels.remove(known)).shutdown();
            }
        }
        return addresses.stream()
                .map(address -> channels.computeIfAbsent(address, new StageChannels(credentials)::open))
                .toList();
    }
}
