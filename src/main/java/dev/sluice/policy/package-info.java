/** What admins set for all runs, and what holds runs to it: rules, allowances, spending, and the approvals that are waiting. */
@NullMarked
package dev.sluice.policy;

import org.jspecify.annotations.NullMarked;
