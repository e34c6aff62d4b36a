package dev.sluice.debug;

import dev.sluice.flow.Node;
import dev.sluice.flow.Restart;
import dev.sluice.flow.StepPin;
import dev.sluice.flow.edit.NameUses;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.flow.variable.Delta;
import dev.sluice.run.journal.Entry;
import dev.sluice.value.shape.Shapes;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Works out what a pin comes too late for, where the steps between its node and the starting point are taken from a past run. */
final class PinUses {
    private static final int NAMED = 3;

    private PinUses() {}

    static Restart.Pinned of(String key, StepPin pin, FinishedWork work, List<Entry> earlier, NodePlaces draft) {
        NodeRuns nodes = work.nodes();
        NodeRun last = nodes.of(key)
                .filter(node -> !node.isUnfinished())
                .reduce((_, later) -> later)
                .orElse(null);
        if (last == null) return new Restart.Pinned(pin, List.of(), List.of());
        Set<String> overwritten = earlier.stream()
                .skip(last.last)
                .filter(entry -> !Restart.isWithin(entry.path(), last.path))
                .flatMap(entry -> entry.allDeltas().stream())
                .filter(staged ->
                        pin.values().containsKey(staged.name()) && Restart.isWithin(last.path, staged.scope()))
                .map(Entry.Staged::name)
                .collect(Collectors.toSet());
        Set<String> edited = new HashSet<>(pin.values().keySet());
        earlier.subList(last.first, last.last).stream()
                .flatMap(entry -> entry.allDeltas().stream())
                .filter(staged -> staged.delta() instanceof Delta.Assign(JsonNode value)
                        && value.equals(pin.values().get(staged.name())))
                .forEach(staged -> edited.remove(staged.name()));
        Set<NodeRun> halfDone = work.halfDone().collect(Collectors.toSet());
        List<String> passedBy = nodes.all()
                .filter(node -> node.first > last.last && (!node.isUnfinished() || halfDone.contains(node)))
                .map(NodeRun::key)
                .filter(other -> Restart.around(other).equals(Restart.around(key)))
                .distinct()
                .flatMap(other -> draft.find(other).stream())
                .map(NodePlaces.Place::node)
                .filter(node -> !Collections.disjoint(edited, NameUses.readBy(node))
                        || Shapes.all(VariableRef.class, node.lanes().isEmpty() ? node : List.of())
                                .anyMatch(set -> overwritten.contains(set.name())))
                .map(Node::id)
                .limit(NAMED)
                .toList();
        return new Restart.Pinned(pin, List.copyOf(overwritten), passedBy);
    }
}
