package dev.sluice.run.live;

import dev.sluice.run.journal.Run;

/** Where a run stands on one server. The last three are final, and in them its lock is closed. */
sealed interface LeaseState {
    /** @param calls how many are in flight */
    record Running(int calls) implements LeaseState {}

    /** The server is stopping. No new call begins, so that none is repeated or left in doubt. */
    record Draining(int calls) implements LeaseState {}

    /** It was drained, and is left for another server to resume. */
    record Released() implements LeaseState {}

    /** All its branches are in long waits, and a task will wake it on any server. */
    record Suspended(Run summary) implements LeaseState {}

    /** A commit failed, or the server gave up on it. It stays as it was at its last commit. */
    record Fenced() implements LeaseState {}

    default LeaseState beginCall() {
        return this instanceof Running(int calls) ? new Running(calls + 1) : this;
    }

    default LeaseState endCall() {
        return switch (this) {
            case Running(int calls) -> new Running(calls - 1);
            case Draining(int calls) -> new Draining(calls - 1);
            case Released _, Suspended _, Fenced _ -> this;
        };
    }

    default LeaseState drain() {
        return this instanceof Running(int calls) ? new Draining(calls) : this;
    }

    default LeaseState fence() {
        return this instanceof Running || this instanceof Draining ? new Fenced() : this;
    }

    default boolean isDrained() {
        return this instanceof Draining(int calls) && calls == 0;
    }
}
