package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** The data as one caller may change it, inside a transaction. */
public interface DataWriter extends DataReader {
    /**
     * Makes all of the changes, or throws, and then the transaction must be rolled back. They are in one database, which may choose a new object's id.
     *
     * @return a change for each write, in their order
     */
    List<Change> save(List<Write> writes, Instant now);

    /** Keeps a file's bytes until a write gives them to an object. */
    UUID stage(FileContent file);

    /** Until the transaction ends, others who ask for the same property wait. Take several in the order of their classes' ids. */
    void lockValuesOf(DataClass dataClass, Property property);
}
