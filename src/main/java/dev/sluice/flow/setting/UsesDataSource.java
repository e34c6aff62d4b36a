package dev.sluice.flow.setting;

/** A node or tool whose filters, sorts, values and properties are those of one data source's class. */
public interface UsesDataSource {
    DataSourceRef dataSource();

    /** Whether it can find objects in the database by more than their ids. */
    default boolean queries() {
        return false;
    }
}
