/** One tool call: its arguments, the rules and approvals that guard it, and the changes that it leaves pending. */
@NullMarked
package dev.sluice.nodes.agent.call;

import org.jspecify.annotations.NullMarked;
