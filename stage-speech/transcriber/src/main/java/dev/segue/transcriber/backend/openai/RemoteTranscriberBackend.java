package dev.segue.transcriber.backend.openai;

import dev.segue.deployment.ByteSizes;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.BackendType;
import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.model.Catalogue;
import dev.segue.deployment.yaml.Section;
import dev.segue.kit.HostedBackend;
import dev.segue.kit.StageFactory;
import dev.segue.models.ModelStore;
import dev.segue.relay.RelaySizing;
import dev.segue.relay.RemoteApi;
import dev.segue.relay.RemoteServer;
import dev.segue.transcriber.listening.ListeningStage;

/** A transcriber on any server that has OpenAI's {@code /v1/audio/transcriptions}. */
public record RemoteTranscriberBackend(RemoteApi api) implements HostedBackend {
    public static final String NAME = "external.openai.transcriber.v1";

    /** One call's window as samples, its excerpt, and that excerpt as a file. */
    private static final long CALL_BYTES = 8 * ByteSizes.MIB;

    private static final long FFMPEG_BYTES = 32 * ByteSizes.MIB;

    public static final class Type extends BackendType {
        public Type() {
            super(NAME, StageRole.TRANSCRIBER, RemoteApi.KEYS);
        }

        @Override
        public Backend read(Section settings, Neighbours neighbours) {
            return new RemoteTranscriberBackend(RemoteApi.read(settings));
        }
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public StageRole role() {
        return StageRole.TRANSCRIBER;
    }

    @Override
    public String summary() {
        return api.summary();
    }

    @Override
    public Site site() {
        return Site.ELSEWHERE;
    }

    @Override
    public Footprint footprint(Limits limits, Catalogue models) {
        return Footprint.ofHeap(RelaySizing.heapBytes(limits) + limits.slots() * CALL_BYTES)
                .plus("runtime", Footprint.JVM_BYTES + FFMPEG_BYTES)
                .plus("listening", ListeningStage.BYTES);
    }

    @Override
    public StageFactory factory(ModelStore store) {
        return ListeningStage.around(
                context -> new RemoteTranscriber(
                        api,
                        RemoteServer.connect(api, System.getenv()),
                        context.plan().limits()),
                store);
    }
}
