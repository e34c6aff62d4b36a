package dev.sluice.data;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A part of a file's text, with where to cite it from. */
public record Passage(String file, UUID id, int page, String text) {
    /** The longest that passages are searched for. */
    public static final int MAX_QUESTION = 2_000;

    /** @param notIndexed how many of the files were not searched, as they are still waiting for that */
    public record Found(
            List<Passage> passages,
            int notIndexed,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String warning) {}

    /** One whole page. */
    public record Whole(String file, int page, int pages, String text) {}
}
