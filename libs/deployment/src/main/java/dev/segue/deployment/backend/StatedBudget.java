package dev.segue.deployment.backend;

import java.util.Map;

/**
 * What deploy.yaml itself says of one stage's size.
 *
 * @param demands from a pool's name to bytes
 */
public record StatedBudget(int replicas, Map<String, Long> demands, long overheadBytes) {}
