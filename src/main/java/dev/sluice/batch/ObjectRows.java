package dev.sluice.batch;

import dev.sluice.data.Criteria;
import dev.sluice.flow.Action;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.flow.variable.Param;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which objects a batch runs on, and where each goes. */
public record ObjectRows(
        String objectClass, Criteria criteria, @Nullable String param) {
    /** The action's params and input data sources that can take one object of that class. */
    public static List<String> takers(Action action, String objectClass) {
        Stream<String> params = action.params().stream()
                .filter(param -> !param.list()
                        && (param.type() == Type.JSON
                                || (param.type() == Type.REFERENCE && objectClass.equals(param.objectClass()))))
                .map(Param::name);
        Stream<String> sources = action.dataSources().stream()
                .filter(source -> source.input() && source.objectClass().name().equals(objectClass))
                .map(DataSource::name);
        return Stream.concat(sources, params).toList();
    }

    String taker(Action action) {
        List<String> takers = takers(action, objectClass);
        if (takers.isEmpty())
            throw Failure.validation(
                    "%s has nothing that can take a %s. Give it a json param, a reference or an input data source of that class."
                            .formatted(action.name(), objectClass));
        if (param == null && takers.size() == 1) return takers.getFirst();
        if (param != null && takers.contains(param)) return param;
        throw Failure.validationAt(
                "/param",
                "%s %s"
                        .formatted(
                                param == null
                                        ? "Say which one gets the object."
                                        : Json.quoted(param) + " can't take the object.",
                                Texts.choices(takers)));
    }
}
