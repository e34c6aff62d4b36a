/** Where the text that an agent reads comes from, and which of its calls' arguments that text may not choose. See docs/trust.md. */
@NullMarked
package dev.sluice.flow.provenance;

import org.jspecify.annotations.NullMarked;
