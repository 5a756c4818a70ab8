/** Who is calling, and what they may use. */
package dev.segue.gateway.access;
