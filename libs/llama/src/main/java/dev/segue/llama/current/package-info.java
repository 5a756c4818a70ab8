/** llama.cpp 1.0 and its libmtmd, from a folder that holds a build of them. */
package dev.segue.llama.current;
