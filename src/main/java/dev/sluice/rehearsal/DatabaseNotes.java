package dev.sluice.rehearsal;

import dev.sluice.data.Change;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Schema;
import java.util.List;
import java.util.stream.Stream;

/** What Sluice can't know of a connected database, in words for whoever commits or undoes changes there. */
public final class DatabaseNotes {
    private DatabaseNotes() {}

    public static List<String> ofCommit(Schema schema, List<Change> changes) {
        return databases(schema, changes)
                .map(name ->
                        ("The rehearsal sent no write to the database %s. Its constraints, defaults and triggers are first met at the commit,"
                                        + " and the keys that it makes are stand-ins until then.")
                                .formatted(name))
                .toList();
    }

    public static List<String> ofUndo(Schema schema, List<Change> changes) {
        return databases(schema, changes)
                .map(name ->
                        ("In the database %s, an undo reverts only the rows and columns that Sluice has changed. It can't know what triggers and"
                                        + " cascades did there, and a deleted row comes back without the columns that its class leaves out.")
                                .formatted(name))
                .toList();
    }

    private static Stream<String> databases(Schema schema, List<Change> changes) {
        return changes.stream()
                .map(Change::objectClass)
                .distinct()
                .flatMap(name -> schema.find(name).flatMap(DataClass::database).stream())
                .distinct();
    }
}
