package dev.sluice.flow.provenance;

/** A node whose results are made from the names in scope, and from nothing outside. */
public interface OnlyComputes {}
