/** Gets the native libraries that are too large, or too particular to a machine, to come with Segue. Each is got once. */
package dev.segue.launcher.engine;
