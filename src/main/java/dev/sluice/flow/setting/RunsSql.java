package dev.sluice.flow.setting;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Schema;
import java.util.List;

/** A node or tool that queries classes with SQL. */
public interface RunsSql {
    /** All that it can read, whether its settings list them or only its query names them. */
    List<DataClass> classesRead(Schema schema);
}
