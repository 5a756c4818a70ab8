/** Bounds on what a process holds: leases for what a request needs, and caches for what a later one may. */
package dev.segue.operations.memory;
