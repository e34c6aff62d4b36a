package dev.sluice.nodes.agent.tool.data;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.Frame;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.approval.Rule;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.FilterableProperties;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The classes that an agent's data tools may follow a reference into. Behind a reference the agent sees only what it could also have asked
 * one of its tools on that class for.
 */
final class ReferencedClasses {
    private final Map<String, Selection> byName = new LinkedHashMap<>();
    private final IdentityHashMap<ToolOnDataSource, Filter> pinned = new IdentityHashMap<>();

    /** What all the tools on one class show together. */
    private final class Selection implements FilterableProperties {
        private final DataClass dataClass;
        private final List<ToolOnDataSource> tools = new ArrayList<>();

        Selection(DataClass dataClass) {
            this.dataClass = dataClass;
        }

        @Override
        public List<Property> properties() {
            return dataClass.allProperties().stream()
                    .filter(property -> selecting(property).findAny().isPresent())
                    .toList();
        }

        @Override
        public Optional<FilterableProperties> behind(Typed reference) {
            return ReferencedClasses.this.behind(reference);
        }

        /** One tool's properties never go with another's objects. */
        @Override
        public Filter objectsShowing(Typed property) {
            return new Filter.Any(selecting(property)
                    .map(tool -> requireNonNull(pinned.get(tool)))
                    .toList());
        }

        private Stream<ToolOnDataSource> selecting(Typed property) {
            return tools.stream()
                    .filter(tool -> property.name().equals(ObjectClass.ID.name())
                            ? tool.showsId(dataClass)
                            : tool.selected().contains(property.name()));
        }
    }

    private ReferencedClasses(Frame frame, List<ListedTool> tools) {
        if (frame.format().isBefore(RunFormat.V3)) return;
        for (ListedTool listed : tools)
            if (listed.type() instanceof ToolOnDataSource tool && tool.queries() && !canStopCalls(listed)) {
                DataClass dataClass =
                        frame.context().classOf(tool.dataSource().name()).orElseThrow();
                byName.computeIfAbsent(dataClass.name(), _ -> new Selection(dataClass))
                        .tools
                        .add(tool);
            }
    }

    static ReferencedClasses of(Frame frame, ToolSession session) {
        return session.shared(ReferencedClasses.class, () -> new ReferencedClasses(frame, session.tools()));
    }

    /** A call of another tool would get past such a rule. */
    private static boolean canStopCalls(ListedTool tool) {
        return tool.rules().stream().anyMatch(rule -> rule.effect() != Rule.Effect.TAG);
    }

    /** Each tool says this as it is set up, which is before any call needs it. */
    void pin(ToolOnDataSource tool, Filter filter) {
        pinned.put(tool, filter);
    }

    Optional<FilterableProperties> behind(Typed reference) {
        return reference.type() == Type.REFERENCE && !reference.list()
                ? Optional.<FilterableProperties>ofNullable(byName.get(reference.objectClass()))
                        .filter(shown -> !shown.properties().isEmpty())
                : Optional.empty();
    }

    /** The properties of each class that these lead to, in any number of steps. The nearest class comes first. */
    Map<String, List<? extends Typed>> reachedFrom(List<? extends Typed> properties) {
        Map<String, List<? extends Typed>> reached = new LinkedHashMap<>();
        Deque<Typed> toVisit = new ArrayDeque<>(properties);
        while (!toVisit.isEmpty()) {
            Typed property = toVisit.remove();
            behind(property).map(FilterableProperties::properties).ifPresent(further -> {
                if (reached.putIfAbsent(requireNonNull(property.objectClass()), further) == null)
                    toVisit.addAll(further);
            });
        }
        return reached;
    }
}
