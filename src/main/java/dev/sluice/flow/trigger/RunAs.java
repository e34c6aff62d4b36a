package dev.sluice.flow.trigger;

import dev.sluice.access.User;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.Action;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Node;
import dev.sluice.flow.setting.MayCallActions;
import dev.sluice.flow.setting.RunsSql;
import dev.sluice.flow.setting.SavesDataSources;
import dev.sluice.flow.setting.SearchesFiles;
import dev.sluice.flow.setting.UsesDataSource;
import dev.sluice.value.shape.Inline;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The name of the service account that a trigger's runs act as. */
@Inline
public record RunAs(String name) {
    /** Why a trigger can't work with that account, if it can't. */
    public static Optional<String> trouble(User account, Trigger trigger, Action action, Schema schema) {
        return refusal(account, action)
                .or(() -> trigger.watchedClass()
                        .flatMap(watched -> schema.find(watched.name()))
                        .flatMap(dataClass -> missingGrant(account, dataClass)));
    }

    /** Why a trigger that runs as that account can hear of no change in that class, if it can't. */
    public static Optional<String> missingGrant(User account, DataClass dataClass) {
        return mayRead(account, dataClass)
                ? Optional.empty()
                : Optional.of("Its runs fail, as no grant on the class %s lets %s read."
                        .formatted(dataClass.name(), account.name()));
    }

    /** A warning for each class that the action reads or saves, and each action that it calls, which that account may not. */
    public static Stream<String> gaps(User account, Trigger trigger, FlowContext context) {
        Stream<String> unread = Stream.concat(
                        Stream.of(context),
                        Shapes.all(MayCallActions.class, context.action()).flatMap(call -> call.reached(context)))
                // What another flow reads is not for this one's author to know.
                .filter(reached -> reached.flow().name().equals(context.flow().name()))
                .flatMap(RunAs::readIn)
                .filter(dataClass -> !dataClass.isBuiltIn() && !mayRead(account, dataClass))
                .map(dataClass -> "It will fail to read %s, as none of that class's permissions lets %s read."
                        .formatted(dataClass.name(), account.name()));
        Stream<String> refused = Shapes.all(MayCallActions.class, context.action())
                .flatMap(call -> call.reached(context))
                .filter(to -> !to.flow().name().equals(context.flow().name())
                        && !to.action().mayBeCalledBy(account))
                .map(to ->
                        "It calls %s / %s, which %s may not run. Put one of the account's roles in that action's runBy."
                                .formatted(to.flow().name(), to.action().name(), account.name()));
        Stream<String> unsaved = Node.enabledParts(context.action())
                .flatMap(part -> part instanceof SavesDataSources saves ? saves.dataSources().stream() : Stream.empty())
                .flatMap(source -> context.classOf(source.name()).stream())
                .filter(dataClass -> !dataClass.isBuiltIn()
                        && !may(account, dataClass, Grant.Operation.CREATE)
                        && !may(account, dataClass, Grant.Operation.UPDATE))
                .map(dataClass ->
                        "It will fail to save %s, as none of that class's permissions lets %s create or update."
                                .formatted(dataClass.name(), account.name()));
        Stream<String> unoffered = (trigger instanceof FormTrigger
                        ? FormTrigger.classesToPickFrom(context)
                        : List.<String>of())
                .stream()
                        .flatMap(name -> context.catalog().schema().find(name).stream())
                        .filter(dataClass -> !mayRead(account, dataClass))
                        .map(dataClass ->
                                "It will offer no %s to choose, as none of that class's permissions lets %s read."
                                        .formatted(dataClass.name(), account.name()));
        return Stream.of(unoffered, unread, unsaved, refused)
                .flatMap(some -> some)
                .distinct();
    }

    /** The classes that an action queries. */
    public static Stream<DataClass> readIn(FlowContext context) {
        return Node.enabledParts(context.action()).flatMap(part -> switch (part) {
            case SearchesFiles tool ->
                context.catalog().schema().find(tool.objectClass().name()).stream();
            case RunsSql sql -> sql.classesRead(context.catalog().schema()).stream();
            case UsesDataSource on
            when on.queries() -> context.classOf(on.dataSource().name()).stream();
            default -> Stream.empty();
        });
    }

    public static Optional<String> refusal(User account, Action action) {
        if (!account.active()) return Optional.of("%s has been deactivated.".formatted(account.name()));
        return action.mayBeCalledBy(account)
                ? Optional.empty()
                : Optional.of(
                        "%s may not run %s. Put one of the account's roles in the action's runBy, which its tab opens."
                                .formatted(account.name(), action.name()));
    }

    private static boolean mayRead(User account, DataClass dataClass) {
        return may(account, dataClass, Grant.Operation.READ);
    }

    private static boolean may(User account, DataClass dataClass, Grant.Operation operation) {
        return dataClass.needsNoGrant(account, false)
                || account.hasAny(dataClass.definition().permissions().stream()
                        .filter(grant -> grant.operations().contains(operation))
                        .map(Grant::role)
                        .toList());
    }
}
