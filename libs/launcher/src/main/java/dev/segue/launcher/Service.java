package dev.segue.launcher;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.BackendType;
import java.util.stream.Stream;

/** A kind of process in a mesh. Several share a program, but each loads its own classes and so has its own cache. */
record Service(String name, String program) {
    static final Service GATEWAY = new Service("gateway", "gateway");

    static Service running(Backend backend) {
        return of(backend.name(), backend.role());
    }

    static Stream<Service> all() {
        return Stream.concat(
                Stream.of(GATEWAY),
                BackendType.all().values().stream()
                        .filter(type -> type.role() != StageRole.FILTER)
                        .map(type -> of(type.name(), type.role())));
    }

    private static Service of(String backend, StageRole role) {
        return new Service(
                backend.replace(".", ""), role == StageRole.THINKER ? "stage-text" : "stage-" + role.label());
    }
}
