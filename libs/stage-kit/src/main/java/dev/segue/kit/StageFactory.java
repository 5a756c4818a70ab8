package dev.segue.kit;

/** Makes one backend's stage. The message of anything thrown here is shown to the user. */
public interface StageFactory {
    /** Downloads and prepares what {@link #load} needs, and loads nothing. */
    default void prepare(StageContext context) {}

    /** Prepares what is missing, loads it and warms it up. */
    Stage<?, ?> load(StageContext context);
}
