package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.model.Embedding;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The passages of the files that one caller may read, and that pass a filter. */
public interface Passages {
    /** @param skipped the first of the files that could not be read */
    record Indexing(int files, int indexed, int waiting, List<Skipped> skipped, int passages, int embedded) {
        public record Skipped(String file, String why) {}
    }

    DataClass dataClass();

    int notIndexed();

    /** The best first: by the question's words and, where there is one, by its embedding too. */
    List<Passage> best(String question, Optional<Embedding> embedding, int limit);

    Passage.Whole page(UUID file, int page);

    /** @param embeddedBy counts the passages that have this model's embedding */
    Indexing progress(String embeddedBy);
}
