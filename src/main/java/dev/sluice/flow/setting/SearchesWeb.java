package dev.sluice.flow.setting;

/** A tool that searches through the installation's search provider, if there is one. */
public interface SearchesWeb {}
