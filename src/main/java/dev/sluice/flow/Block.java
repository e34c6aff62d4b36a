package dev.sluice.flow;

import dev.sluice.value.PluginApi;
import dev.sluice.value.shape.Inline;
import java.util.List;

/** Nodes that run one after another. On the canvas, a lane to drop nodes into. */
@PluginApi(partly = true)
@Inline
public record Block(List<Node> nodes) {}
