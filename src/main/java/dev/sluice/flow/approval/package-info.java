/** What stands between a model's call and its tool: rules, and approval by a person or another model. */
@NullMarked
package dev.sluice.flow.approval;

import org.jspecify.annotations.NullMarked;
