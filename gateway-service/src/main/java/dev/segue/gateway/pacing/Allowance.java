package dev.segue.gateway.pacing;

/**
 * What a reply may do in one stage.
 *
 * @param withheld whether its credit is withheld for now
 * @param firstOnly whether it stops after its first piece of output
 * @param dueNanos when its listener runs out of what that stage has made, on the pacer's clock
 */
public record Allowance(boolean withheld, boolean firstOnly, long dueNanos) {}
