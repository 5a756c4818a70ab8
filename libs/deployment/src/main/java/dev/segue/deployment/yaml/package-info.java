/** Reads YAML that people write, and answers each mistake with its line and the likely remedy. */
package dev.segue.deployment.yaml;
