/** What passes between a service's process and whoever started it. */
package dev.segue.deployment.process;
