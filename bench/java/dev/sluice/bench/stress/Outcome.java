package dev.sluice.bench.stress;

import java.time.Duration;
import java.util.function.Supplier;

/** What came of one caller's work. */
sealed interface Outcome {
    static Outcome done() {
        return new Done();
    }

    record Done() implements Outcome {}

    /** @param took from the end of the request's body or of the answer that was refused, or else from the start of the node that was refused */
    record Refused(String message, Duration took) implements Outcome {}

    record Wrong(String what) implements Outcome {}

    default Outcome then(Supplier<Outcome> next) {
        return this instanceof Done ? next.get() : this;
    }
}
