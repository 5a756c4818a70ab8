/** The engine on llama.cpp 1.0, for a CPU or a GPU. */
package dev.segue.text.engine.current;
