package dev.segue.gateway.turn;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.FilterPlan;
import dev.segue.deployment.plan.PipelinePlan;
import dev.segue.deployment.plan.Plan;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.gateway.access.Attribution;
import dev.segue.gateway.access.Team;
import dev.segue.gateway.routing.Fleet;
import dev.segue.gateway.routing.StagePool;
import dev.segue.gateway.voices.VoiceShelf;
import dev.segue.proto.SegueException;
import dev.segue.v1.Abilities;
import dev.segue.v1.DescribeResponse;
import dev.segue.v1.GenerateRequest;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** One pipeline as one team uses it, and as every edge sees it: one request type in, one event stream out. */
public final class Pipeline {
    private final Switchboard switchboard;
    private final Fleet fleet;
    private final PipelinePlan own;
    private final List<StagePlan> stages;
    private final Team team;

    Pipeline(Switchboard switchboard, Fleet fleet, PipelinePlan own, Team team) {
        this.switchboard = switchboard;
        this.fleet = fleet;
        this.own = own;
        this.stages = switchboard.plan().stagesOf(own);
        this.team = team;
    }

    public String name() {
        return own.name();
    }

    public Team team() {
        return team;
    }

    public Attribution attribution() {
        return new Attribution(team.name(), name());
    }

    /** The whole mesh's. */
    public Plan plan() {
        return switchboard.plan();
    }

    /** Refuses what {@link #start} would for the request's own sake, and starts nothing. */
    public void check(GenerateRequest request) {
        var _ = new RequestRules(this).check(request, TurnOptions.Goal.REPLY);
    }

    /**
     * Starts a request, without waiting for any stage. The caller must close the reply.
     *
     * @throws SegueException if it is invalid, its id is live, or a stage that it needs is full or unready
     */
    public ReplyStream start(GenerateRequest request, TurnOptions options) {
        RequestRules rules = new RequestRules(this);
        return switchboard.start(
                options.goal() == TurnOptions.Goal.SCREEN
                        ? rules.checkScreening(request)
                        : rules.check(request, options.goal()),
                options);
    }

    public Optional<StagePlan> stage(StageRole role) {
        return stages.stream().filter(stage -> stage.role() == role).findFirst();
    }

    /** Whether filters see each conversation before the thinker does. */
    public boolean screens() {
        return !filters(FilterPlan.Point.BEFORE_THINKER).isEmpty();
    }

    /** Whether work on a guess would cost nobody anything: no stage calls out, and none has anything to do. */
    public boolean hasTimeToSpare() {
        return stages.stream()
                .allMatch(stage -> stage.backend().site() == Backend.Site.IN_STAGE
                        && pool(stage).hasTimeToSpare());
    }

    /** Whether the thinker takes recordings as they are. No filter could take anything out of those. */
    public boolean thinkerHears() {
        return thinkerTakesFiles() && !screens();
    }

    /** Whether the thinker says its replies itself. No filter could change that speech, or have its own answer said. */
    public boolean thinkerSpeaks() {
        return thinkerTakesFiles() && stage(StageRole.FILTER).isEmpty();
    }

    /** The talker's voices, this pipeline's default first; none without a talker. Refuses as unavailable if it is not ready. */
    public List<String> voices() {
        Optional<StagePool> talkers = stage(StageRole.TALKER).map(this::pool);
        if (talkers.isEmpty()) {
            return List.of();
        }
        List<String> installed = talkers.get().everyAbility().stream()
                .flatMap(talker -> talker.getVoicesList().stream())
                .distinct()
                .toList();
        if (installed.isEmpty()) {
            throw SegueException.unavailable(talkers.get().unready().orElse("The talker has only just become ready."))
                    .in(StageRole.TALKER.label());
        }
        String first = VoiceNames.find(own.voice(), installed)
                .orElseThrow(() -> SegueException.unsupported(
                        "voice",
                        "The pipeline %s has the voice %s, and its talker has only %s."
                                .formatted(name(), own.voice(), String.join(", ", installed))));
        return Stream.concat(Stream.of(first), installed.stream()).distinct().toList();
    }

    /** Whether its talker can speak in an uploaded voice. */
    public boolean clones() {
        return described(StageRole.TALKER).getAbilities().getClones();
    }

    /** The voice that a request's name stands for, or a refusal. */
    VoiceChoice voice(String name) {
        List<String> installed = voices();
        if (!VoiceShelf.isId(name) || installed.contains(name)) {
            return new VoiceChoice(VoiceNames.resolve(name, installed), !installed.contains(name), null);
        }
        if (!clones()) {
            throw SegueException.unsupported(
                    "voice",
                    "The talker of the pipeline %s cannot imitate a recording. That takes llamacpp.speech.v1."
                            .formatted(name()));
        }
        return new VoiceChoice(
                name,
                false,
                switchboard
                        .voices()
                        .find(team.name(), name)
                        .orElseThrow(() -> SegueException.invalid("voice", "This key has no voice with that id.")));
    }

    /** A voice's language as an ISO 639-1 code; empty if that is not known. */
    public String languageOf(String voice) {
        Abilities talker = described(StageRole.TALKER).getAbilities();
        return VoiceNames.find(voice.isEmpty() ? own.voice() : voice, talker.getVoicesList())
                .map(name -> Locale.forLanguageTag(talker.getVoiceLanguagesOrDefault(name, ""))
                        .getLanguage())
                .orElse("");
    }

    /** What the stage in that role last said of itself. Empty if there is none, or it has never been ready. */
    public DescribeResponse described(StageRole role) {
        return stage(role).map(stage -> pool(stage).lastReport()).orElse(DescribeResponse.getDefaultInstance());
    }

    /** Empty if there is no transcriber to listen to live audio. */
    public Optional<StagePool> transcribers() {
        return stage(StageRole.TRANSCRIBER).map(this::pool);
    }

    public PipelinePlan defaults() {
        return own;
    }

    /** In the order in which they run. */
    List<StagePlan> filters(FilterPlan.Point at) {
        return stages.stream()
                .filter(stage -> stage.backend().filter().map(FilterPlan::at).equals(Optional.of(at)))
                .toList();
    }

    boolean thinkerTakesFiles() {
        return described(StageRole.THINKER).getAbilities().getSpeaks();
    }

    StagePool pool(StagePlan stage) {
        return fleet.pool(stage.stageId());
    }
}
