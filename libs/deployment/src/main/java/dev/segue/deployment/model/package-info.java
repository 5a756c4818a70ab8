/** A model's name and dimensions, as far as they can be known without its weights. */
package dev.segue.deployment.model;
