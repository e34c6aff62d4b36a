package dev.sluice.flow.guard;

import dev.sluice.value.shape.Flat;
import java.util.List;

/** @param arguments if the rule's pattern covers several functions, all the arguments that any of them has in the published flows */
public record RuleInForce(@Flat GeneralRule rule, List<String> arguments) {}
