package dev.sluice.flow.check;

/** A node, tool or setting that has rules beyond its shape. It may be half filled in, with blanks for what is missing. */
public interface Checked {
    void check(Check check);
}
