package dev.sluice.data.sql;

import java.util.List;
import tools.jackson.databind.JsonNode;

/** @param total how many rows the query has, of which these may be only the first */
public record SqlResult(List<String> columns, List<List<JsonNode>> rows, long total) {}
