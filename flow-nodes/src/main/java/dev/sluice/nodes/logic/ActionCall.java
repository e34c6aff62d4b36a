package dev.sluice.nodes.logic;

import dev.sluice.data.DataReader;
import dev.sluice.data.classes.DataClass;
import dev.sluice.flow.Action;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Scope;
import dev.sluice.flow.check.BindingTarget;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.provenance.BindingLabels;
import dev.sluice.flow.provenance.CallerProvenance;
import dev.sluice.flow.setting.LocalRef;
import dev.sluice.flow.setting.Params;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.script.StaticType;
import dev.sluice.script.StaticTypes;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** The part that the nodes which call an action share: passing params in, and taking outputs back. */
record ActionCall(Params params, Map<String, LocalRef> outputs) {
    Arguments arguments(Frame frame, FlowContext called, Scope scope, DataReader database) {
        Arguments given = ArgumentReader.from(frame.context(), called.action(), scope, database)
                .read(params.resolve(scope), ValueType.Spelling.EXACT, "/params");
        CallerProvenance provenance =
                new BindingLabels(frame).forCall(called, params.json().template(), scope);
        boolean isInSameFlow =
                called.version().flowId().equals(frame.context().version().flowId());
        return given.from(provenance == null || isInSameFlow ? provenance : provenance.limitedTo(given.toJson()));
    }

    String call(Frame frame, CatalogSnapshot.FlowVersion version, Action called) {
        FlowContext inside = frame.context().calling(version, called);
        Arguments arguments = frame.read("arguments", Arguments.class, (scope, database) -> {
            frame.context().requireMayCall(version, called, scope.caller());
            return arguments(frame, inside, scope, database);
        });
        Arguments returned = ArgumentReader.call(frame, inside, arguments);
        if (outputs.isEmpty()) return called.name();
        frame.step(
                "outputs",
                scope -> outputs.forEach((name, local) -> {
                    if (frame.context().classOf(local.name()).isPresent())
                        scope.source(local.name()).replaceWithReturned(returned, name);
                    else scope.set(local.name(), returned.valueOf(name), ValueType.Spelling.EXACT);
                }));
        return called.name();
    }

    void check(NodeType node, Action called, Check check) {
        params.checkAgainst(called, check);
        JsonNode given = params.json().template();
        called.params().stream()
                .filter(param -> param.isNeeded() && given.isObject() && !given.has(param.name()))
                .forEach(param ->
                        check.problem(node, "params", "%s needs the param %s.".formatted(called.name(), param.name())));
        outputs.forEach((name, local) -> {
            Optional<String> returnedClass = Named.find(called.dataSources(), name)
                    .map(source -> check.renames()
                            .classes()
                            .getOrDefault(
                                    source.objectClass().name(),
                                    source.objectClass().name()));
            Optional<String> localClass = check.context().classOf(local.name()).map(DataClass::name);
            if (Named.find(called.returns(), name).isEmpty()) {
                check.problem(
                        local,
                        "%s doesn't return %s. %s"
                                .formatted(called.name(), name, Texts.choices(Named.names(called.returns()))));
            } else if (localClass.isPresent() && !localClass.equals(returnedClass)) {
                check.problem(
                        local,
                        "%s holds %s objects, and %s is no data source of those."
                                .formatted(local.name(), localClass.get(), name));
            } else if (localClass.isEmpty()
                    && new VariableRef(local.name())
                            .in(check.context())
                            .filter(variable -> !variable.readOnly())
                            .isEmpty()) {
                check.problem(local, "An output goes into a data source, or a variable that is not read-only.");
            } else {
                new VariableRef(local.name())
                        .in(check.context())
                        .ifPresent(variable -> check.requireFits(
                                local,
                                Named.find(called.locals().declared(), name).orElse(null) instanceof Typed returned
                                        ? StaticType.of(returned.valueType(), StaticTypes.UNKNOWN)
                                        : new StaticType.ListOf(new StaticType.Literal(Map.of(), null)),
                                BindingTarget.of(variable, ValueType.Spelling.EXACT)));
            }
        });
    }
}
