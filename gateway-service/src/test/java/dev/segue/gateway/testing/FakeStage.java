package dev.segue.gateway.testing;

import dev.segue.kit.Call;
import dev.segue.kit.Stage;
import dev.segue.kit.StageFacts;
import dev.segue.proto.StageMethod;
import dev.segue.v1.Abilities;
import dev.segue.v1.ExecutionPlan;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;

/** What the fake stages share. One instance may be served by several replicas. */
public abstract class FakeStage<I, O> implements Stage<I, O> {
    private final StageMethod<I, O> method;
    private final List<Gate> gates = new CopyOnWriteArrayList<>();
    private final Set<String> cacheScopes = ConcurrentHashMap.newKeySet();
    private volatile Abilities abilities = Abilities.newBuilder()
            .setModelFingerprint("fake")
            .addVoices("en_US-first-medium")
            .addVoices("en_GB-second-medium")
            .putVoiceLanguages("en_US-first-medium", "en-US")
            .putVoiceLanguages("en_GB-second-medium", "en-GB")
            .setResumes(true)
            .setTimesWords(true)
            .build();

    private volatile Duration timePerMessage = Duration.ZERO;

    public static final int CONTEXT_TOKENS = 2000;

    FakeStage(StageMethod<I, O> method) {
        this.method = method;
    }

    /** Holds whichever call is about to send, once this many more messages have been sent. */
    public Gate holdAfter(int outputs) {
        Gate gate = new Gate(outputs);
        gates.add(gate);
        return gate;
    }

    /** For a benchmark: makes each message take this long, as a model would. */
    public FakeStage<I, O> taking(Duration time) {
        timePerMessage = time;
        return this;
    }

    /** Those of the calls that it has answered. */
    public Set<String> cacheScopes() {
        return cacheScopes;
    }

    public void changeAbilities(Abilities changes) {
        abilities = changes;
    }

    @Override
    public StageMethod<I, O> method() {
        return method;
    }

    @Override
    public StageFacts facts() {
        return new StageFacts(ExecutionPlan.getDefaultInstance(), abilities, CONTEXT_TOKENS);
    }

    @Override
    public void close() {}

    void emit(Call<I, O> call, O message) {
        cacheScopes.add(call.cacheScope());
        gates.forEach(gate -> gate.pass(call));
        LockSupport.parkNanos(timePerMessage.toNanos());
        call.send(message);
    }
}
