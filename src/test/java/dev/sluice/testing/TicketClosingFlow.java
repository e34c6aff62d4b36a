package dev.sluice.testing;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;

import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** An agent closes the open tickets and files a new one. Then its flow pages someone and sends mail. */
public record TicketClosingFlow(
        TestFlow flow, FakeModel model, String tickets, List<String> ids, FakeServer pager, String domain) {
    public static final String TEAM = unique("desk");

    public static TicketClosingFlow ofThree() {
        String tickets = App.objectClass(
                """
                {properties: [{name: 'title', type: 'string'}, {name: 'status', type: 'string'}, {name: 'email', type: 'string', gdpr: 'personal'}],
                 permissions: [{role: '%s', operations: ['read', 'create', 'update']}]}""".formatted(TEAM),
                "{title: 'Printer', status: 'open', email: 'ada@example.com'}",
                "{title: 'Screen', status: 'open'}",
                "{title: 'Mouse', status: 'open'}");
        List<String> ids = Documents.each(ADMIN.objects(tickets), "id");
        FakeModel model = FakeModel.with(
                "{price: {input: 10, output: 100}}",
                calls("query_tickets"),
                calls(Stream.concat(
                                ids.stream()
                                        .flatMap(id -> Stream.of(
                                                "update_tickets", "{id: '%s', status: 'closed'}".formatted(id))),
                                Stream.of(
                                        "create_tickets", "{title: 'Review', status: 'open'}", "persist_tickets", "{}"))
                        .toArray(String[]::new)),
                says("Closed three."));
        FakeServer pager = RefundAgent.newBank();
        String domain = unique("shop") + ".example";
        JsonNode action = model.action(
                "{label: 'Close the tickets', tools: [{type: 'dataSource', dataSource: 'tickets', operations: ['query', 'create', 'update', 'persist']}]}",
                "{runBy: ['%s'], params: [{name: 'reason', type: 'string', default: 'stale'}], returns: ['lastMessage'], dataSources: [{name: 'tickets', class: '%s'}]}"
                        .formatted(TEAM, tickets));
        action.asObject()
                .withArrayProperty("nodes")
                .add(json(
                        "{id: 'page', label: 'Page the desk', type: 'http', method: 'POST', url: '%s', body: {reason: '{{ reason }}'}}",
                        pager.url()))
                .add(json(
                        "{id: 'mail', label: 'Tell the lead', type: 'sendEmail', to: 'lead@%s', subject: 'Tickets', body: '{{ lastMessage }}'}",
                        domain));
        return new TicketClosingFlow(App.flow(action), model, tickets, ids, pager, domain);
    }

    public List<String> statuses() {
        return Documents.each(ADMIN.objects(tickets), "status");
    }

    public void edit(int ticket, String values) {
        ADMIN.send("PATCH", "classes/" + tickets + "/objects/" + ids.get(ticket), values)
                .ok();
    }

    /** Requests to the pager, and mails. */
    public List<Integer> sent() {
        return List.of(pager.received().size(), Mailbox.at(domain).size());
    }
}
