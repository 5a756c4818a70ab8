package dev.segue.kit;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.model.Catalogue;

/** A talker that is never sized. */
interface TestBackend extends Backend {
    @Override
    default String name() {
        return "test.talker.v1";
    }

    @Override
    default StageRole role() {
        return StageRole.TALKER;
    }

    @Override
    default String summary() {
        return "-";
    }

    @Override
    default Footprint footprint(Limits limits, Catalogue models) {
        throw new UnsupportedOperationException();
    }
}
