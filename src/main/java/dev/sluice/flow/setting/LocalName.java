package dev.sluice.flow.setting;

/** A setting that names a param, a variable or a data source, and so follows when that is renamed. */
public interface LocalName extends Ref {}
