/** Changes what is published. A change is planned, validated, checked against tests and then written. */
@NullMarked
package dev.sluice.catalog.publish;

import org.jspecify.annotations.NullMarked;
