/** What users have built: the published catalog, drafts and versions of flows, and their export as bundles. */
@NullMarked
package dev.sluice.catalog;

import org.jspecify.annotations.NullMarked;
