/** What every backend says of itself, so that the rest of Segue need name none. See docs/backends.md. */
package dev.segue.deployment.backend;
