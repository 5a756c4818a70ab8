/**
 * llama.cpp through its C API: what b4916 and 1.0 have in common. {@link dev.segue.llama.current} has the rest of 1.0.
 *
 * <p>The library answers most misuse by ending the process, so every public method here checks what it is given.
 */
package dev.segue.llama;
