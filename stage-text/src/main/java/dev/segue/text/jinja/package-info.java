/**
 * Runs chat templates, in the dialect of Jinja that transformers gives them. Java's own Jinja engines differ from it in
 * precedence and scoping, and so write wrong prompts without an error. A template here can reach nothing but its variables.
 */
package dev.segue.text.jinja;
