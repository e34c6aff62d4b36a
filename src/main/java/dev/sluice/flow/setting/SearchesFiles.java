package dev.sluice.flow.setting;

import dev.sluice.flow.setting.ClassRef.UsesClass;

/** A tool whose class's files have to be indexed. */
public interface SearchesFiles extends UsesClass {}
