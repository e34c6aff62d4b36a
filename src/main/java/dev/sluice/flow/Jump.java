package dev.sluice.flow;

/** Leaves a loop or an action early. It is no failure, so {@code catch} doesn't see it. */
public final class Jump extends RuntimeException {
    public static final Jump BREAK = new Jump("break");
    public static final Jump CONTINUE = new Jump("continue");
    public static final Jump END = new Jump("end");

    private static final long serialVersionUID = 1L;

    private Jump(String name) {
        super(name, null, false, false);
    }
}
