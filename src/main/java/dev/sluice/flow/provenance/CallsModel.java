package dev.sluice.flow.provenance;

/** A node that is an agent, so what it puts into variables is a model's text. */
public interface CallsModel {}
