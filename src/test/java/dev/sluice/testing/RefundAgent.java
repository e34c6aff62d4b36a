package dev.sluice.testing;

import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;

import dev.sluice.value.Json;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** An agent whose one tool pays out refunds through a bank. */
public record RefundAgent(TestFlow flow, FakeModel model, FakeServer bank) {
    public static final String CLERK = unique("clerk");

    /** The model asks for all of the amounts in one reply. */
    public static RefundAgent of(String guard, Object... amounts) {
        return of(guard, "{}", "{}", asking(amounts), FakeTurn.says("Done."));
    }

    public static FakeTurn asking(Object... amounts) {
        return FakeTurn.calls(Stream.of(amounts)
                .flatMap(amount -> Stream.of("refund", "{amount: %s}".formatted(amount)))
                .toArray(String[]::new));
    }

    public static RefundAgent of(String guard, String agent, String action, FakeTurn... turns) {
        var bank = newBank();
        FakeModel model = FakeModel.with("{price: {input: 1000, output: 0}}", turns);
        JsonNode main =
                model.action(json(agent).asObject().set("tools", tools(guard)).toString(), action);
        main.asObject().withArrayProperty("runBy").add(CLERK);
        return new RefundAgent(App.flow(main, action(bank)), model, bank);
    }

    public static FakeServer newBank() {
        return new FakeServer((_, exchange) -> FakeServer.send(exchange, 200, "application/json", "{}"));
    }

    public static JsonNode tools(String guard) {
        return Json.array()
                .add(json("{type: 'action', action: 'refund'}")
                        .asObject()
                        .setAll(json(guard).asObject()));
    }

    public static JsonNode action(FakeServer bank) {
        return json("""
                {name: 'refund', label: 'Refund an order', private: true, params: [{name: 'amount', type: 'integer', default: 1000}, {name: 'orderNo', type: 'string'}],
                 nodes: [{id: 'pay', type: 'http', method: 'POST', url: '%s', body: {amount: '{{ amount }}'}}]}""", bank.url());
    }

    public List<Integer> paid() {
        return bank.received().stream()
                .map(request -> request.json().path("amount").intValue())
                .sorted()
                .toList();
    }
}
