/** The engine that needs no compiler: llama.cpp b4916, as java-llama.cpp ships it. Its quirks stay in here. */
package dev.segue.text.engine.bundled;
