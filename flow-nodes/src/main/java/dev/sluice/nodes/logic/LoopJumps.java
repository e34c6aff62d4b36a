package dev.sluice.nodes.logic;

import dev.sluice.flow.Jump;

/** What break and continue mean to a loop. */
final class LoopJumps {
    private LoopJumps() {}

    /** Runs one round, and gives whether the loop goes on. */
    static boolean goesOn(Runnable round) {
        try {
            round.run();
            return true;
        } catch (Jump jump) {
            if (jump.to() == Jump.To.END_OF_ACTION) throw jump;
            return jump.to() == Jump.To.NEXT_ROUND;
        }
    }
}
