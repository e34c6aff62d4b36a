/** Bundles: checking them, drafts and versions, apply and export. */
@NullMarked
package dev.sluice.catalog;

import org.jspecify.annotations.NullMarked;
