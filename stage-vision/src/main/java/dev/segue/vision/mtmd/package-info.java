/** A GGUF model's own encoders of pictures and sound, through libmtmd. */
package dev.segue.vision.mtmd;
