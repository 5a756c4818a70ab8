package dev.segue.deployment.backend;

import dev.segue.deployment.model.Catalogue;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * What a backend is told when it works out its defaults.
 *
 * @param open those of {@link Backend#sizedKeys} that deploy.yaml leaves out
 * @param gpuRoom one replica's share of its GPU, in bytes; only for a backend that has one
 */
public record Sizing(Limits limits, Set<String> open, Catalogue models, LongSupplier gpuRoom) {
    public record Result(Backend backend, Limits limits) {}

    public boolean isOpen(String key) {
        return open.contains(key);
    }
}
