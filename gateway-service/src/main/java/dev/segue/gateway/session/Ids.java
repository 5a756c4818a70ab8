package dev.segue.gateway.session;

import dev.segue.gateway.turn.RequestIds;

/** Names for items and replies. They stay within 32 characters, which is all that some clients allow. */
final class Ids {
    private Ids() {}

    static String item() {
        return RequestIds.fresh("item_");
    }

    static String session() {
        return RequestIds.fresh("sess_");
    }

    static String reply() {
        return RequestIds.fresh("resp_");
    }
}
