package dev.sluice.run.interpreter;

/**
 * This server can't go on with the run: it is stopping, has lost the database, or another has taken over. No node
 * catches it and nothing more is recorded, so whoever resumes the run finds it as it was at its last commit.
 */
public final class RunLostException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public RunLostException() {
        super(null, null, false, false);
    }
}
