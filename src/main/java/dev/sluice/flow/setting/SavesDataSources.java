package dev.sluice.flow.setting;

import java.util.List;

/** A node that saves the new and changed objects of these data sources. */
public interface SavesDataSources {
    List<DataSourceRef> dataSources();
}
