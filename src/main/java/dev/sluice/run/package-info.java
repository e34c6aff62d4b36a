/** What callers ask of runs: which actions they may start, and answers to approvals. */
@NullMarked
package dev.sluice.run;

import org.jspecify.annotations.NullMarked;
