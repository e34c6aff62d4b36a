package dev.sluice.flow.setting;

/** A constant of an enum that a setting lists several of. */
public interface Option {
    /** Whether it applies even when it is not listed. */
    boolean isAlwaysOn();
}
