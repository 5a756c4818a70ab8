package dev.segue.talker.backend.piper.voice;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * What preparation found out about a voice's graphs. A frame is one column of latents, about 12 ms.
 *
 * @param takesSpeaker whether the graphs have an input for the speaker's id
 * @param gain brings the voice to the usual loudness
 */
record VoiceLayout(
        int channels,
        int samplesPerFrame,
        int flowMarginFrames,
        int vocoderMarginFrames,
        int vocoderInnerMarginFrames,
        boolean takesSpeaker,
        float gain) {

    VoiceLayout withGain(float other) {
        return new VoiceLayout(
                channels,
                samplesPerFrame,
                flowMarginFrames,
                vocoderMarginFrames,
                vocoderInnerMarginFrames,
                takesSpeaker,
                other);
    }

    /** Its format is versioned with the recipe. */
    static VoiceLayout of(JsonNode json) {
        return new VoiceLayout(
                json.required("channels").asInt(),
                json.required("samples_per_frame").asInt(),
                json.required("flow_margin_frames").asInt(),
                json.required("vocoder_margin_frames").asInt(),
                json.required("vocoder_inner_margin_frames").asInt(),
                json.required("takes_speaker").asBoolean(),
                (float) json.required("gain").asDouble());
    }

    JsonNode toJson() {
        return JsonNodeFactory.instance
                .objectNode()
                .put("channels", channels)
                .put("samples_per_frame", samplesPerFrame)
                .put("flow_margin_frames", flowMarginFrames)
                .put("vocoder_margin_frames", vocoderMarginFrames)
                .put("vocoder_inner_margin_frames", vocoderInnerMarginFrames)
                .put("takes_speaker", takesSpeaker)
                .put("gain", gain);
    }
}
