package dev.sluice.data;

import dev.sluice.access.User;
import dev.sluice.data.classes.BuiltInClasses;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.script.BindingClock;
import dev.sluice.script.Scripts;
import dev.sluice.script.Values;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.Typed;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.FilterReader;
import dev.sluice.value.filter.PropertyPath;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** What one caller may do, as a filter for each class and operation. */
final class Grants {
    private record Key(DataClass dataClass, Grant.Operation operation) {}

    private final User user;
    private final Schema schema;
    private final Scripts scripts;
    private final ZoneId zone;
    private final boolean direct;
    private final Map<Key, Filter> filters = new HashMap<>();
    private final Map<Key, PropertyGrants> properties = new HashMap<>();

    /**
     * @param direct outside a flow, where only direct grants count, so that nobody can step around a flow's rules
     * @param zone the installation's, as a user could otherwise move a grant's days by changing their own
     */
    Grants(User user, Schema schema, Scripts scripts, ZoneId zone, boolean direct) {
        this.zone = zone;
        this.user = user;
        this.schema = schema;
        this.scripts = scripts;
        this.direct = direct;
    }

    boolean needsNone(DataClass dataClass) {
        return dataClass.needsNoGrant(user, direct);
    }

    User user() {
        return user;
    }

    Schema schema() {
        return schema;
    }

    Filter allowing(DataClass dataClass, Grant.Operation operation) {
        if (dataClass.isBuiltIn()) return BuiltInClasses.accessibleTo(dataClass, user);
        if (needsNone(dataClass)) return Filter.everything();
        if (user.onlyViews() && operation != Grant.Operation.READ) return Filter.nothing();
        return filters.computeIfAbsent(
                new Key(dataClass, operation),
                _ -> new Filter.Any(grantsFor(dataClass, operation)
                        .map(grant -> where(grant, dataClass))
                        .toList()));
    }

    /** An object's id, its stamps and a file's facts are in every grant. */
    PropertyGrants properties(DataClass dataClass, Grant.Operation operation) {
        if (needsNone(dataClass) || grantsFor(dataClass, operation).allMatch(grant -> grant.properties() == null))
            return PropertyGrants.ALL;
        return properties.computeIfAbsent(new Key(dataClass, operation), _ -> {
            Map<Grant, Filter> own = new LinkedHashMap<>();
            grantsFor(dataClass, operation).forEach(grant -> own.put(grant, where(grant, dataClass)));
            Map<String, Filter> byProperty = new LinkedHashMap<>();
            for (Property property : dataClass.definition().properties()) {
                List<Filter> listing = own.keySet().stream()
                        .filter(grant -> grant.lists(property.name()))
                        .map(own::get)
                        .toList();
                if (listing.size() < own.size() && !listing.contains(Filter.everything()))
                    byProperty.put(property.name(), new Filter.Any(listing));
            }
            return new PropertyGrants(byProperty);
        });
    }

    /** Whether the caller has that property of any object. */
    boolean may(DataClass dataClass, Grant.Operation operation, Typed property) {
        return !properties(dataClass, operation).never(property);
    }

    boolean mayRead(DataClass dataClass) {
        return may(dataClass, Grant.Operation.READ);
    }

    /** Whether the caller has any grant for that, whatever objects it covers. */
    boolean may(DataClass dataClass, Grant.Operation operation) {
        if (dataClass.isBuiltIn() || needsNone(dataClass)) return true;
        return (operation == Grant.Operation.READ || !user.onlyViews())
                && grantsFor(dataClass, operation).findAny().isPresent();
    }

    /** Throws unless the caller may read the query's class, and each class and property that its filter or the other paths lead through. */
    DataStore.ReadFilters readFilters(Query query, Stream<PropertyPath> otherPaths) {
        if (!query.isLookUp()) requireRead(query.from());
        Stream.concat(otherPaths, query.filter().paths())
                .flatMap(PropertyPath::withFilterPaths)
                .forEach(path -> requireRead(query.from(), path));
        return readFilters();
    }

    DataStore.ReadFilters readFilters() {
        return new DataStore.ReadFilters() {
            @Override
            public Filter of(DataClass dataClass) {
                return allowing(dataClass, Grant.Operation.READ);
            }

            @Override
            public PropertyGrants properties(DataClass dataClass) {
                return Grants.this.properties(dataClass, Grant.Operation.READ);
            }
        };
    }

    private void requireRead(DataClass from, PropertyPath path) {
        DataClass here = from;
        for (Typed reference : path.references()) {
            requireRead(here, reference);
            here = schema.target(reference);
            requireRead(here);
        }
        requireRead(here, path.last());
    }

    private void requireRead(DataClass dataClass, Typed property) {
        if (!may(dataClass, Grant.Operation.READ, property))
            throw Failure.permission("%s may not read the %s of a %s: none of their grants lists that property."
                    .formatted(user.name(), property.name(), dataClass.name()));
    }

    void requireMayCreate(DataClass dataClass) {
        if (allowing(dataClass, Grant.Operation.CREATE).equals(Filter.nothing()))
            throw Failure.permission("You may not create a %s.".formatted(dataClass.name()));
    }

    private void requireRead(DataClass dataClass) {
        if (!mayRead(dataClass))
            throw Failure.permission(
                    "%s may not read %s: none of their roles has a %sgrant for that in the class's permissions."
                            .formatted(user.name(), dataClass.name(), direct ? "direct " : ""));
    }

    private Stream<Grant> grantsFor(DataClass dataClass, Grant.Operation operation) {
        return dataClass.definition().permissions().stream()
                .filter(grant -> user.roles().contains(grant.role())
                        && grant.operations().contains(operation)
                        && (grant.direct() || !direct));
    }

    private Filter where(Grant grant, DataClass dataClass) {
        try {
            Values values = new BindingClock(Ids.now(), zone).seenBy(user.asValue());
            JsonNode where = scripts.resolve(grant.where(), values);
            // A whole filter that resolves to nothing would otherwise grant everything.
            return Json.isAbsent(where)
                    ? Filter.nothing()
                    : FilterReader.forgiving(schema.filterable(dataClass.definition()))
                            .in(zone)
                            .filter(where, "");
        } catch (Failure unusable) {
            if (unusable.code().equals(Failure.INTERNAL)) throw unusable;
            // An attribute of the wrong type, say. In doubt, the grant gives nothing.
            return Filter.nothing();
        }
    }
}
