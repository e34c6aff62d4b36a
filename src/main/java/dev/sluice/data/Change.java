package dev.sluice.data;

import com.fasterxml.jackson.annotation.JsonProperty;
import tools.jackson.databind.JsonNode;

/** A change that was made to one object, with all of it before and after. */
public record Change(
        @JsonProperty("class") String objectClass, String id, String op, JsonNode before, JsonNode after) {}
