package dev.sluice.effect;

import dev.sluice.connect.WebSearch;
import dev.sluice.flow.effect.Effect;
import dev.sluice.value.Json;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** A query to the installation's search provider. */
public record WebSearchEffect(String query)
        implements BuiltInEffect<List<WebSearch.Hit>>, Effect.ReadOnly<List<WebSearch.Hit>> {
    @Override
    public String name() {
        return "search";
    }

    @Override
    public JsonNode describe() {
        return Json.of(query);
    }

    @Override
    public List<WebSearch.Hit> perform(ServerContext server) throws InterruptedException {
        return server.service(WebSearch.class).search(query);
    }
}
