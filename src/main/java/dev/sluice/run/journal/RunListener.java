package dev.sluice.run.journal;

import dev.sluice.model.TextListener;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Hears of a run on this server as it goes. Each method must return at once. */
public interface RunListener {
    /** @param piece null when what was heard of this reply so far doesn't count, as it is being asked for again */
    record Text(
            String path, @Nullable String node, @Nullable String piece) {}

    /** An event from before this server had the run. All of them come before its first commit. */
    default void restored(Entry event) {}

    void committed(EntryBatch batch);

    default void heard(Text text) {}

    /** This server no longer has the run, which has ended, waits or goes on elsewhere. */
    default void left() {}

    /** Passes on the text of the model at that path, as it arrives. */
    static TextListener textOf(String path, @Nullable String node, Consumer<Text> to) {
        return new TextListener() {
            @Override
            public void text(String piece) {
                to.accept(new Text(path, node, piece));
            }

            @Override
            public void withdraw() {
                to.accept(new Text(path, node, null));
            }
        };
    }
}
