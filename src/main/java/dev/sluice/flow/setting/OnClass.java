package dev.sluice.flow.setting;

/** A part of a flow that works on a class itself, and on no data source. */
public interface OnClass {
    ClassRef objectClass();
}
