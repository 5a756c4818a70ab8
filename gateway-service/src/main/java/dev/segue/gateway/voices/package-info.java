/** The voices that callers have uploaded. */
package dev.segue.gateway.voices;
