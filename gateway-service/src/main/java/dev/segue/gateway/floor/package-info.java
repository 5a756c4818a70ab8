/** Whose turn it is in a live session. Nothing here has a thread, a clock or a connection. */
package dev.segue.gateway.floor;
