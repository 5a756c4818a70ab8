package dev.segue.talker.backend.piper;

import dev.segue.media.Resampler;
import dev.segue.talker.backend.piper.voice.Voice;

/** What a request's voice name stands for: one of a voice's speakers, and the way from its rate to 24 kHz. */
record Speaker(Voice voice, int id, Resampler resampler) {}
