package dev.segue.gateway.turn;

import dev.segue.gateway.voices.UploadedVoice;
import org.jspecify.annotations.Nullable;

/**
 * What a request's voice name has come to.
 *
 * @param followsLanguage whether it was left out or is one of OpenAI's names, so that a reply in another language may get another voice
 * @param upload null for one of the talker's own voices
 */
record VoiceChoice(
        String name, boolean followsLanguage, @Nullable UploadedVoice upload) {
    /** For a request that no talker speaks. */
    static final VoiceChoice NONE = new VoiceChoice("", false, null);
}
