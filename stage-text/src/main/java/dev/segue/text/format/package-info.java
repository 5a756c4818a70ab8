/**
 * Tools and structured output for an engine that only samples tokens: the prompt that describes them, the grammar that
 * enforces them, and the parser that takes the reply apart again.
 *
 * <p>A schema's grammar may allow less than the schema does (one order of properties, bounded depth) but never more.
 *
 * <p>No library does this. llama.cpp's own converter is outside its C API, and general automata, such as Lucene's, know
 * neither JSON Schema's anchored patterns nor a bound on the work that one request may cause.
 */
package dev.segue.text.format;
