package dev.segue.models;

/**
 * A file as the hub lists it.
 *
 * @param id the SHA-256 of a large file, or the Git blob id of a small one; empty if a gated repository hides it,
 *     or if only the Hugging Face cache knows the file and has not kept its id
 */
record HubFile(String name, long bytes, String id) {
    private static final int SHA256_DIGITS = 64;

    boolean idIsSha256() {
        return id.length() == SHA256_DIGITS;
    }

    static boolean isId(String text) {
        return text.matches("[0-9a-f]{40}|[0-9a-f]{64}");
    }
}
