package dev.sluice.flow.setting;

import dev.sluice.value.shape.Inline;
import java.util.List;

/** The properties that an agent may see. The designer shows all of the class's, and which are marked gdpr. */
@Inline
public record SelectedProperties(List<PropertyRef> names) {}
