package dev.sluice.ui.kit;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.UIDetachedException;
import com.vaadin.flow.component.html.Div;
import dev.sluice.flow.Event;
import dev.sluice.run.log.RunFollower;
import dev.sluice.run.log.RunUpdate;
import dev.sluice.run.log.RunUpdate.Logged;
import dev.sluice.server.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryAccount;
import dev.sluice.value.memory.MemoryBudget;
import dev.sluice.value.memory.MemoryRefusal;
import dev.sluice.value.memory.MemoryScope;
import dev.sluice.value.memory.Sizes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Slow work for a component, off the session's lock. It is never interrupted, as it may be using the database. */
public final class BackgroundTask {
    @FunctionalInterface
    public interface Work {
        void run(BackgroundTask background) throws InterruptedException;
    }

    private static final int LARGE_EVENT = 2 << 10;

    private final UI ui;
    /** What it has handed to the screen stays there, so this is open until it is stopped. */
    private final MemoryAccount memory = MemoryBudget.HEAP.forTask();

    private volatile boolean active = true;

    private BackgroundTask(UI ui) {
        this.ui = ui;
    }

    public static BackgroundTask start(Component owner, Work work) {
        var background = new BackgroundTask(UI.getCurrent());
        owner.addDetachListener(detach -> {
            background.stop();
            detach.unregisterListener();
        });
        MemoryAccount memory = background.memory.shared();
        Thread.startVirtualThread(() -> {
            try (memory;
                    var _ = memory.enter()) {
                work.run(background);
            } catch (InterruptedException _) {
                // the server is stopping
            } catch (RuntimeException e) {
                background.show(() -> {
                    throw e;
                });
            }
        });
        return background;
    }

    /** Hands the work's result, or its failure, to the screen. */
    public static <T> BackgroundTask load(
            Component owner, Supplier<T> work, Consumer<T> done, Consumer<Failure> failed) {
        return start(owner, background -> {
            try {
                T result = work.get();
                background.show(() -> done.accept(result));
            } catch (RuntimeException e) {
                if (MemoryRefusal.asFailure(e) instanceof Failure failure)
                    background.show(() -> failed.accept(failure));
                else {
                    background.show(() -> failed.accept(new Failure(Failure.INTERNAL, "This could not be finished.")));
                    throw e;
                }
            }
        });
    }

    @FunctionalInterface
    public interface Loader<T> {
        T load() throws InterruptedException;
    }

    /** Shows a progress notice in {@code place}, and replaces it with the result or with the reasons for a failure. */
    public static <T> BackgroundTask loadInto(
            Div place, String progressText, Loader<T> work, Function<T, Component> draw) {
        place.removeAll();
        place.add(Components.notice("", "loader-circle", progressText + "…"));
        return start(place, background -> {
            Supplier<Stream<Component>> drawing;
            try {
                T found = work.load();
                drawing = () -> Stream.of(draw.apply(found));
            } catch (Failure refused) {
                drawing =
                        () -> refused.reasons().stream().map(reason -> Components.notice("danger", "circle-x", reason));
            } catch (MemoryRefusal refused) {
                drawing = () -> Stream.of(Components.notice(
                        "danger", "circle-x", refused.failure().inWords()));
            }
            Supplier<Stream<Component>> outcome = drawing;
            background.show(() -> {
                place.removeAll();
                outcome.get().forEach(place::add);
            });
        });
    }

    /** Polls and shows the result. While the database can't be reached, the last result stays. */
    public static <T> void poll(Duration interval, Component owner, Supplier<T> query, Consumer<T> show) {
        start(owner, background -> {
            for (Thread.sleep(interval); background.isActive(); Thread.sleep(interval)) {
                try {
                    T seen = Memory.scoped(query);
                    background.show(() -> show.accept(seen));
                } catch (RuntimeException e) {
                    if (!Database.isOutOfReach(e)) throw e;
                }
            }
        });
    }

    /** Hands a run's events to the screen, a few times a second at most, until the run has ended. */
    public static BackgroundTask follow(Component owner, RunFollower follower, Consumer<List<Logged>> show) {
        return start(owner, background -> {
            try (follower) {
                List<Logged> events = new ArrayList<>();
                for (long shownAt = 0; background.isActive() && !follower.hasEnded(); ) {
                    for (RunUpdate update : follower.next()) {
                        if (!(update instanceof Logged logged)) continue;
                        events.add(logged);
                        // A timeline keeps its steps' events. The small ones are bounded by its number of steps.
                        if (!(logged.event() instanceof Event.ValueChanged) && Sizes.of(logged.event()) > LARGE_EVENT)
                            MemoryScope.of(background.memory).keep(logged.event());
                    }
                    if (events.isEmpty() || (System.currentTimeMillis() - shownAt < 200 && !follower.hasEnded()))
                        continue;
                    List<Logged> some = List.copyOf(events);
                    events.clear();
                    background.show(() -> show.accept(some));
                    shownAt = System.currentTimeMillis();
                }
            }
        });
    }

    public boolean isActive() {
        return active;
    }

    public synchronized void stop() {
        if (active) memory.close();
        active = false;
    }

    public void show(Runnable change) {
        try {
            var _ = ui.access(() -> {
                if (active) change.run();
            });
        } catch (UIDetachedException _) {
            stop();
        }
    }
}
