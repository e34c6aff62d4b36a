package dev.sluice.flow.setting;

/** A constant of an enum that a setting lists several of. */
public interface Option {
    /** It holds whether or not it is listed. */
    boolean isAlwaysOn();
}
