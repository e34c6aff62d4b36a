package dev.sluice.flow;

/**
 * Which steps a run takes and what its agents are told, where releases differ in that. A run keeps the format that it began
 * with, so that it resumes and replays as it was recorded. What the data and network gates refuse is the same for all.
 */
public enum RunFormat {
    /** 0.1.0, whose journals name no format. */
    V1,
    V2,
    /** A chat keeps what happened in a turn that has no whole answer, and data tools follow references. */
    V3,

    /** The name of a new file decides what is made. */
    V4,
    /** An automation retries steps inside a try too. */
    V5;

    public static final RunFormat CURRENT = V5;

    public boolean isBefore(RunFormat other) {
        return compareTo(other) < 0;
    }
}
