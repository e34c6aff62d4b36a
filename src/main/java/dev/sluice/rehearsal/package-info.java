/** Works with finished runs: commits rehearsals, undoes, replays and forks runs, keeps them as tests, and runs evaluations. */
@NullMarked
package dev.sluice.rehearsal;

import org.jspecify.annotations.NullMarked;
