package dev.sluice.run.log;

import dev.sluice.run.journal.RunListener;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The text that one follower has been given, so that it gets each reply from its start, and no part twice. */
final class FollowedText {
    private record Given(@Nullable String node, int length) {}

    /** By path, the replies whose text is coming in. */
    private final Map<String, Given> streaming = new HashMap<>();

    /** The replies that are whole. Text for one can still be on its way, where the journal was quicker. */
    private final Set<String> replied = new HashSet<>();

    private boolean hasGap;

    List<RunUpdate> take(RunBroadcaster.News.Text news) {
        RunListener.Text text = news.text();
        String piece = text.piece();
        if (replied.contains(text.path())) return List.of();
        if (piece == null)
            return streaming.remove(text.path()) == null
                    ? List.of()
                    : List.of(new RunUpdate.TextWithdrawn(text.node(), text.path()));
        int length = streaming.getOrDefault(text.path(), new Given(null, 0)).length();
        int known = news.offset() == null ? 0 : length - news.offset();
        hasGap |= known < 0;
        if (known < 0 || known >= piece.length()) return List.of();
        streaming.put(text.path(), new Given(text.node(), length + piece.length() - known));
        return List.of(new RunUpdate.TextDelta(text.node(), text.path(), piece.substring(known)));
    }

    /** Whether a piece was dropped since this was last asked, because what goes before it is missing. */
    boolean takeGap() {
        boolean had = hasGap;
        hasGap = false;
        return had;
    }

    void replied(String path) {
        streaming.remove(path);
        replied.add(path);
    }

    List<RunUpdate> withdrawAll() {
        List<RunUpdate> updates = streaming.entrySet().stream()
                .<RunUpdate>map(
                        reply -> new RunUpdate.TextWithdrawn(reply.getValue().node(), reply.getKey()))
                .toList();
        streaming.clear();
        return updates;
    }
}
