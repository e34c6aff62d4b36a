package dev.sluice.nodes.trigger;

import dev.sluice.access.SecretRef;
import dev.sluice.flow.effect.WebRequest;
import dev.sluice.flow.trigger.PollingTrigger;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.io.IOException;
import java.util.List;
import tools.jackson.databind.JsonNode;

@Kind(name = "newOrders", icon = "inbox", help = "Runs the action once for each new order in a shop.")
public record NewOrders(
        @Help("Where the shop lists its orders, the oldest first.")
        String url,

        @Help("The shop's API key.") SecretRef key)
        implements PollingTrigger {
    @Override
    public Result poll(Context context) throws IOException, InterruptedException {
        WebRequest request = WebRequest.get(url)
                .query("after", context.state().asString("0"))
                .header("Authorization", "Bearer ", key);
        List<JsonNode> orders =
                context.send(request).body().required("orders").valueStream().toList();
        return new Result(
                orders, orders.isEmpty() ? context.state() : orders.getLast().required("number"));
    }

    /** So a new key doesn't make it start over. */
    @Override
    public Object source() {
        return url;
    }
}
