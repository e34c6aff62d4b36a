package dev.sluice.debug;

import dev.sluice.flow.variable.Delta;
import dev.sluice.run.journal.Entry;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** Takes entries out of a journal. */
final class JournalEdits {
    private final Map<List<String>, JsonNode> values = new HashMap<>();
    private final Set<List<String>> withoutBase = new HashSet<>();

    private JournalEdits() {}

    /** The others are blank, so that every entry keeps its {@code seq}. */
    static List<Entry> keeping(List<Entry> entries, Predicate<Entry> isKept) {
        var edits = new JournalEdits();
        return entries.stream()
                .map(entry -> isKept.test(entry) ? edits.kept(entry) : edits.leftOut(entry))
                .toList();
    }

    /** The journal stores a variable's value as an edit of its last, so the one after a value that is left out must be whole. */
    private Entry kept(Entry entry) {
        if (entry.deltas() == null) return entry;
        return entry.with(entry.allDeltas().stream()
                .map(staged -> valueAfter(staged)
                        .filter(_ -> withoutBase.remove(nameOf(staged)))
                        .map(value -> new Entry.Staged(staged.scope(), staged.name(), new Delta.Assign(value)))
                        .orElse(staged))
                .toList());
    }

    private Entry leftOut(Entry entry) {
        entry.allDeltas().forEach(staged -> valueAfter(staged).ifPresent(_ -> withoutBase.add(nameOf(staged))));
        return Entry.note(entry.seq(), entry.at(), null, null);
    }

    private Optional<JsonNode> valueAfter(Entry.Staged staged) {
        return Optional.ofNullable(
                switch (staged.delta()) {
                    case Delta.Assign assign -> values.merge(nameOf(staged), assign.value(), (_, value) -> value);
                    case Delta.Edit edit ->
                        values.computeIfPresent(
                                nameOf(staged), (_, value) -> edit.change().on(value));
                    default -> null;
                });
    }

    private static List<String> nameOf(Entry.Staged staged) {
        return List.of(staged.scope(), staged.name());
    }
}
