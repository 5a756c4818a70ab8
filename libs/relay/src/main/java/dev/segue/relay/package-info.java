/** What the backends share whose model runs in another program, which they ask over HTTP. */
package dev.segue.relay;
