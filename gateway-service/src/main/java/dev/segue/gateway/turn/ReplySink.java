package dev.segue.gateway.turn;

import dev.segue.v1.ToolCallDelta;

/** Takes a reply as it is written. One thread writes to it. */
interface ReplySink {
    void write(String text);

    void call(ToolCallDelta delta);

    void end();
}
