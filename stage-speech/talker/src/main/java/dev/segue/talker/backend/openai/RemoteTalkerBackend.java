package dev.segue.talker.backend.openai;

import dev.segue.deployment.ByteSizes;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.BackendType;
import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.model.Catalogue;
import dev.segue.deployment.yaml.Section;
import dev.segue.deployment.yaml.Value;
import dev.segue.kit.HostedBackend;
import dev.segue.kit.StageFactory;
import dev.segue.models.ModelStore;
import dev.segue.relay.RelaySizing;
import dev.segue.relay.RemoteApi;
import dev.segue.relay.RemoteServer;
import dev.segue.talker.TalkerStage;
import java.util.List;

/**
 * A talker on any server that has OpenAI's {@code /v1/audio/speech}.
 *
 * @param voices the server's names for them; the first is the default
 * @param language that of the voices; empty leaves numbers and abbreviations for the server to read
 */
public record RemoteTalkerBackend(RemoteApi api, List<String> voices, String language) implements HostedBackend {
    public static final String NAME = "external.openai.talker.v1";

    private static final long FFMPEG_BYTES = 32 * ByteSizes.MIB;

    public static final class Type extends BackendType {
        public Type() {
            super(NAME, StageRole.TALKER, RemoteApi.KEYS + " voices language");
        }

        @Override
        public Backend read(Section settings, Neighbours neighbours) {
            List<String> voices = settings.list("voices", Value::word);
            return new RemoteTalkerBackend(
                    RemoteApi.read(settings),
                    voices.isEmpty() ? List.of("alloy") : voices,
                    settings.find("language").map(Value::languageTag).orElse(""));
        }
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public StageRole role() {
        return StageRole.TALKER;
    }

    @Override
    public String summary() {
        return api.summary();
    }

    @Override
    public Site site() {
        return Site.ELSEWHERE;
    }

    /** Each call holds one phrase as the server's file, and as samples. */
    @Override
    public Footprint footprint(Limits limits, Catalogue models) {
        return Footprint.ofHeap(RelaySizing.heapBytes(limits) + 2L * limits.slots() * RemoteTalker.MAX_FILE_BYTES)
                .plus("runtime", Footprint.JVM_BYTES + FFMPEG_BYTES);
    }

    @Override
    public StageFactory factory(ModelStore store) {
        return _ -> new TalkerStage(new RemoteTalker(this, RemoteServer.connect(api, System.getenv())));
    }
}
