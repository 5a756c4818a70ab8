package dev.segue.kit;

import dev.segue.deployment.backend.Backend;
import dev.segue.models.ModelStore;

/** A backend that Segue runs, in a stage process of its role. */
public interface HostedBackend extends Backend {
    /** Called only in that process, which alone has the backend's runtime. */
    StageFactory factory(ModelStore store);
}
