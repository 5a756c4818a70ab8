package dev.segue.gateway.voices;

import com.google.protobuf.ByteString;
import java.util.function.Supplier;

/**
 * A voice that one key has uploaded.
 *
 * @param consent the caller's own reference to the speaker's consent, kept as it was given; may be empty
 * @param recording reads the audio file
 */
public record UploadedVoice(String id, String name, String consent, long createdS, Supplier<ByteString> recording) {}
