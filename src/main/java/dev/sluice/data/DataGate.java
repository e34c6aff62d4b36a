package dev.sluice.data;

import dev.sluice.access.User;
import dev.sluice.data.classes.ClassTable;
import dev.sluice.data.classes.Schema;
import dev.sluice.script.Scripts;
import dev.sluice.store.Database;
import dev.sluice.value.Failure;
import java.time.Instant;
import org.jooq.DSLContext;
import org.springframework.stereotype.Service;

/** The way to the objects. */
@Service
public class DataGate {
    private final Database database;
    private final Scripts scripts;

    DataGate(Database database, Scripts scripts) {
        this.database = database;
        this.scripts = scripts;
    }

    public Reads insideFlow(User caller, Schema schema) {
        return insideFlow(caller, schema, database.sql());
    }

    /** In the run's own transaction, which also holds its journal entry. */
    public Writes insideFlow(User caller, Schema schema, DSLContext transaction) {
        return new Access(transaction, new Grants(caller, schema, scripts, false));
    }

    /** Deletes the files that runs made before then and never persisted. */
    public void sweepFiles(Instant before) {
        new StoredFiles(database.sql()).sweep(before);
    }

    /** For the object routes and the data screens. A class is hidden from those who have nothing to do with it. */
    public DirectObjects directly(User caller, Schema schema, String className) {
        ClassTable table = schema.find(className)
                .filter(found -> isKnownTo(caller, found))
                .orElseThrow(() -> Failure.notFound("class", className));
        return new DirectObjects(database, () -> new Grants(caller, schema, scripts, true), table);
    }

    public static boolean isKnownTo(User caller, ClassTable table) {
        return table.isOpenTo(caller)
                || table.definition().permissions().stream()
                        .anyMatch(grant -> grant.direct() && caller.roles().contains(grant.role()));
    }
}
