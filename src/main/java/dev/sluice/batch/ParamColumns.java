package dev.sluice.batch;

import dev.sluice.access.User;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.Action;
import dev.sluice.flow.variable.Param;
import java.util.List;

/** An action's params as a class that is stored nowhere, so that a sheet is read for them as it is for an import. */
final class ParamColumns {
    private ParamColumns() {}

    static DataClass of(Action action, Schema schema, User caller) {
        List<Property> columns =
                action.inputs().stream().map(param -> column(param, schema)).toList();
        return DataClass.plan(
                new ObjectClass(action.name(), null, null, null, false, null, columns, List.of(), List.of(), List.of()),
                null,
                caller.id());
    }

    /** None is required, as a param may get one value for every row instead. */
    private static Property column(Param param, Schema schema) {
        boolean takesAnyKey =
                schema.find(param.objectClass()).filter(DataClass::isExternal).isPresent();
        return new Property(
                param.name(),
                param.label(),
                null,
                null,
                param.type(),
                param.list(),
                param.values(),
                param.objectClass(),
                param.scale(),
                param.schema(),
                false,
                null,
                false,
                false,
                false,
                null,
                false,
                null,
                false,
                false,
                takesAnyKey);
    }
}
