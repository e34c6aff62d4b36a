package dev.sluice.catalog;

import dev.sluice.flow.CatalogSnapshot;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Knows what is in a test. */
public interface TestRunner {
    /** Throws unless it can be read. */
    void check(JsonNode recording);

    /** Why the version fails the test, in words that quote nothing of it. */
    Optional<String> failure(KeptTest test, CatalogSnapshot snapshot, CatalogSnapshot.FlowVersion version);
}
