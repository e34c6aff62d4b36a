/** Limits that admins set on all runs: rules, allowances and spending. Also stores waiting approvals and agents' proposals. */
@NullMarked
package dev.sluice.policy;

import org.jspecify.annotations.NullMarked;
