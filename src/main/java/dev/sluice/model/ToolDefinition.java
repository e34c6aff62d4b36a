package dev.sluice.model;

import tools.jackson.databind.JsonNode;

/** A tool as the model is told of it. {@code parameters} is a JSON Schema with an object at its root. */
public record ToolDefinition(String name, String description, JsonNode parameters) {}
