package dev.sluice.run.engine;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.ChangeListener;
import dev.sluice.data.Writes;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Origin;
import dev.sluice.flow.Outside;
import dev.sluice.flow.Stop;
import dev.sluice.model.Reply;
import dev.sluice.model.TextListener;
import dev.sluice.model.Turn;
import dev.sluice.store.Database;
import dev.sluice.value.Alarms;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jooq.DSLContext;

/** The gates as they are at one place in a run: for its caller, and until its time is up. */
record Reach(Execution run, Place place) {
    Optional<Duration> timeLeft() {
        return Optional.ofNullable(place.limit())
                .map(limit -> limit.tightest().deadline().minus(run.activeTime()));
    }

    /** Its statements can't be interrupted, so the database is asked to end them when time is up. */
    Writes data(DSLContext sql) {
        Origin origin = run.start().origin();
        DSLContext bounded = timeLeft()
                .or(() -> Optional.of(Execution.STALL_TIME).filter(_ -> origin.hasNoCaller()))
                .map(time -> Database.within(time, sql))
                .orElse(sql);
        Writes writes = run.gates()
                .data()
                .insideFlow(
                        run.caller(),
                        place.context().library().schema(),
                        bounded,
                        new ChangeListener.Cause(run.id(), origin.depth(), flows()));
        return origin.isIncognito()
                ? new IncognitoWrites(writes, run.host().secretary().files(requireNonNull(origin.chat())))
                : writes;
    }

    /** The flows whose rules and allowances hold here: this one, and all that led to it. */
    List<UUID> flows() {
        List<UUID> via = run.start().origin().terms().via();
        return via.isEmpty()
                ? place.context().flows()
                : Stream.concat(via.stream(), place.context().flows().stream())
                        .distinct()
                        .toList();
    }

    private Reply reply(Turn turn, TextListener listener) throws InterruptedException {
        run.policy().allowances().requireModel(run.account(), flows(), turn.model());
        try {
            Reply reply = run.gates().models().reply(turn, listener);
            run.policy().spending().add(run.account(), flows(), turn.model(), reply.usage());
            return reply;
        } catch (InterruptedException e) {
            // Otherwise whoever cancels just before each reply's end would never reach their budget.
            run.policy().spending().add(run.account(), flows(), turn.model(), turn.estimate());
            throw e;
        }
    }

    /** What a flow sees of a statement that the database has ended. */
    RuntimeException outOfTime(RuntimeException cancelled) {
        if (place.limit() != null) return new Stop(place.limit().tightest().path());
        return run.start().origin().hasNoCaller()
                ? new Stop(Stop.STALLED)
                : run.recorder().explained(cancelled);
    }

    <T> T interruptibly(Frame.Call<T> work) {
        Gates gates = run.gates();
        Outside.Snapshot snapshot = names -> run.recorder().locked(() -> new StepScope(run, place, "").snapshot(names));
        var outside = new Outside(
                this::reply,
                gates.network(),
                gates.mail(),
                gates.scripts(),
                data(gates.database().sql()),
                snapshot,
                run.recorder().liveText(place));
        try (Interrupts.Window window = run.interrupts().open()) {
            Optional<Future<?>> alarm = timeLeft()
                    .map(time -> Alarms.after(
                            time,
                            () -> window.stop(
                                    requireNonNull(place.limit()).tightest().path())));
            try {
                if (window.stopped().isPresent()) throw new InterruptedException();
                return work.make(outside);
            } catch (InterruptedException _) {
                throw window.stopped().orElseGet(() -> new Stop(Stop.CANCELLED));
            } catch (RuntimeException e) {
                // An interrupt reaches most calls as a closed socket.
                throw window.stopped().<RuntimeException>map(stop -> stop).orElse(e);
            } finally {
                alarm.ifPresent(pending -> pending.cancel(false));
            }
        }
    }
}
