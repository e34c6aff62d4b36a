package dev.sluice.flow.setting;

/** A tool whose class's files have to be indexed. */
public interface SearchesFiles extends OnClass, OnFiles {}
