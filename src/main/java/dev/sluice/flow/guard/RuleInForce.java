package dev.sluice.flow.guard;

import dev.sluice.value.shape.Flat;
import java.util.List;

/** @param arguments where its pattern covers several functions, those that any of them has in the published flows */
public record RuleInForce(@Flat GeneralRule rule, List<String> arguments) {}
