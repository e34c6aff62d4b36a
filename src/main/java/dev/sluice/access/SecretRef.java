package dev.sluice.access;

import dev.sluice.value.PluginApi;
import dev.sluice.value.shape.Inline;
import dev.sluice.value.shape.Name;

/** The name of a secret. */
@PluginApi
@Inline
public record SecretRef(@Name String name) {}
