package dev.sluice.catalog.tests;

import dev.sluice.flow.CatalogSnapshot;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Replays tests for the catalog, which does not know the format of their recordings. */
public interface TestRunner {
    /** Throws unless it can be read. */
    void check(JsonNode recording);

    /** Why the version fails the test, in words that quote nothing of it. */
    Optional<String> failure(KeptTest test, CatalogSnapshot snapshot, CatalogSnapshot.FlowVersion version);

    /**
     * The test with stand-ins for any credentials that it still has.
     *
     * @param versions of its flow, the likeliest to pass it first
     */
    KeptTest withoutCredentials(KeptTest test, CatalogSnapshot snapshot, List<CatalogSnapshot.FlowVersion> versions);
}
