package dev.sluice.nodes.data;

import dev.sluice.data.DataWriter;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Scope;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.provenance.DataFlow;
import dev.sluice.flow.provenance.MovesValues;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.SavesDataSources;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.OnConflict;
import dev.sluice.flow.variable.Persist;
import dev.sluice.flow.variable.SavedElsewhere;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

@Kind(
        name = "persistObjects",
        icon = "save",
        group = "Data",
        order = 5,
        help = "Saves the new and changed objects of data sources, all or none.")
public record PersistObjects(
        List<DataSourceRef> dataSources,

        @Help("A unique property. A new object whose value is taken updates the object that has it.") @Nullable
        String upsertBy,

        @Help(OnConflict.HELP) @Default("fail") OnConflict onConflict)
        implements NodeType, MovesValues, SavesDataSources, Checked {
    @Override
    public String run(Frame frame) {
        Persist.Outcome outcome = frame.write(
                "persist",
                databases(frame.context()).getFirst(),
                Persist.Outcome.class,
                (scope, database) -> save(frame, scope, database));
        SavedElsewhere.followIds(frame, outcome);
        return outcome.toString();
    }

    private Persist.Outcome save(Frame frame, Scope scope, DataWriter database) {
        var persist = new Persist(scope, database, onConflict, null);
        List<DataSourceAccess> sources = dataSources.stream()
                .distinct()
                .map(name -> scope.source(name.name()))
                .toList();
        Map<DataClass, Property> keys = new HashMap<>();
        sources.forEach(source -> key(source.dataClass()).ifPresent(key -> keys.put(source.dataClass(), key)));
        persist.lockKeys(keys);
        for (DataSourceAccess source : sources) {
            Property key = keys.get(source.dataClass());
            if (key == null) persist.add(source, source.pending());
            else persist.upsert(source, source.pending(), key, DataSourceAccess.inScope(frame.context(), scope));
        }
        return persist.save();
    }

    private List<Optional<String>> databases(FlowContext context) {
        return dataSources.stream()
                .flatMap(source -> context.classOf(source.name()).stream())
                .map(DataClass::database)
                .distinct()
                .toList();
    }

    private Optional<Property> key(DataClass dataClass) {
        return dataClass.definition().properties().stream()
                .filter(property -> property.unique() && property.name().equals(upsertBy))
                .findFirst();
    }

    @Override
    public void check(Check check) {
        if (dataSources.isEmpty()) check.problem(this, "dataSources", "Choose at least one data source.");
        if (databases(check.context()).size() > 1)
            check.problem(
                    this, "dataSources", "One save can't span two databases. Give each database a node of its own.");
        List<DataClass> classes = dataSources.stream()
                .flatMap(source -> check.context().classOf(source.name()).stream())
                .toList();
        if (upsertBy == null
                || classes.isEmpty()
                || classes.stream().anyMatch(dataClass -> key(dataClass).isPresent())) return;
        classes.stream()
                .map(dataClass -> check.renames().of(dataClass).get(upsertBy))
                .filter(Objects::nonNull)
                .findFirst()
                .ifPresentOrElse(
                        renamed -> check.fillIn(this, "upsertBy", Json.of(renamed)),
                        () -> check.problem(
                                this,
                                "upsertBy",
                                "%s is not a unique property of these data sources' classes."
                                        .formatted(Json.quoted(upsertBy))));
    }

    @Override
    public String summary() {
        return String.join(", ", Named.names(dataSources));
    }

    @Override
    public void describe(DataFlow flow) {
        flow.stores();
    }
}
