package dev.sluice.catalog;

import dev.sluice.flow.CatalogSnapshot;
import java.util.List;

/** Takes credentials out of tests. */
public interface Redactor {
    /**
     * The test with stand-ins for any credentials that it still has.
     *
     * @param versions of its flow, the likeliest to pass it first
     */
    KeptTest withoutCredentials(KeptTest test, CatalogSnapshot snapshot, List<CatalogSnapshot.FlowVersion> versions);
}
