/** The runs that are kept as flows' tests: their table, and their form in bundles. */
@NullMarked
package dev.sluice.catalog.tests;

import org.jspecify.annotations.NullMarked;
