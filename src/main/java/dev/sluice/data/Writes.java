package dev.sluice.data;

import java.time.Instant;
import java.util.List;

/** The data as one caller may change it, inside a transaction. */
public interface Writes extends Reads {
    /** Makes all of the changes, or throws, and then the transaction must be rolled back. */
    List<Change> save(List<Write> writes, Instant now);
}
