package dev.sluice.ui.designer;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** The undo and redo history of a draft. */
final class UndoStack {
    private static final int STEPS = 200;
    private static final Duration ONE_EDIT = Duration.ofSeconds(2);

    record State(JsonNode document, String selected) {}

    private final Deque<State> past = new ArrayDeque<>();
    private final Deque<State> future = new ArrayDeque<>();
    private String lastField = "";
    private Instant lastEdit = Instant.EPOCH;

    /** @param field the place that is being typed into, if any. Typing on in one field is one step */
    void note(State before, String field) {
        boolean goesOn = !field.isEmpty()
                && field.equals(lastField)
                && lastEdit.plus(ONE_EDIT).isAfter(Instant.now());
        lastField = field;
        lastEdit = Instant.now();
        future.clear();
        if (goesOn) return;
        past.push(before);
        if (past.size() > STEPS) past.removeLast();
    }

    void clear() {
        past.clear();
        future.clear();
        lastField = "";
    }

    boolean canUndo() {
        return !past.isEmpty();
    }

    boolean canRedo() {
        return !future.isEmpty();
    }

    Optional<State> undo(State now) {
        return travel(past, future, now);
    }

    Optional<State> redo(State now) {
        return travel(future, past, now);
    }

    private Optional<State> travel(Deque<State> from, Deque<State> to, State now) {
        if (from.isEmpty()) return Optional.empty();
        lastField = "";
        to.push(now);
        return Optional.of(from.pop());
    }
}
