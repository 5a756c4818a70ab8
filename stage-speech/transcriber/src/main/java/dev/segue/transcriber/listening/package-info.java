/** What every transcriber does for live sessions beside transcribing: finding speech, and the ends of turns. */
package dev.segue.transcriber.listening;
