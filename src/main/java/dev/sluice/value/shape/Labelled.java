package dev.sluice.value.shape;

/** A choice whose word in the API would mean little on a screen. */
public interface Labelled {
    String label();
}
