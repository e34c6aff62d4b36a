package dev.sluice.bench.stress;

import static dev.sluice.bench.stress.Case.text;
import static dev.sluice.bench.stress.Case.times;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.testing.FakeServer;
import java.util.function.IntFunction;

/** Sets up agents for the cases of a stress run. */
record Agents(Caller caller) {
    static String action(String model, String agent, String action) {
        return "{%s nodes: [{id: 'agent', type: 'agent', model: '%s', task: 'Do the work.', %s}]}"
                .formatted(action, model, agent);
    }

    IntFunction<Outcome> using(String tool, String action, String... turns) {
        return caller.running(action(caller.calling(turns), "tools: [%s]".formatted(tool), action));
    }

    static String source(String objectClass) {
        return "dataSources: [{name: 's', class: '%s'}],".formatted(objectClass);
    }

    /** Its data source is read before the agent begins. */
    IntFunction<Outcome> usingRead(String objectClass, String agent, String model) {
        return caller.running(action(model, agent, source(objectClass))
                .replace("nodes: [", "nodes: [{id: 'r', type: 'readObjects', dataSource: 's'}, "));
    }

    String classWith(int rows, int characters) {
        String name = caller.objectClass("{properties: [{name: 'body', type: 'string'}]}");
        caller.admin()
                .send(
                        "POST",
                        "classes/" + name + "/import",
                        ("body\n" + times(rows, "#" + text(characters)).replace(',', '\n')).getBytes(UTF_8),
                        "Content-Type",
                        "text/csv")
                .ok();
        return name;
    }

    String filesWith(int count, String ending, byte[] content) {
        String name = caller.objectClass("{file: true}");
        for (int i = 0; i < count; i++)
            caller.admin().upload(name, i + ending, content).ok();
        return name;
    }

    String helper(String agent, String... turns) {
        return caller.flow(action(caller.calling(turns), agent, "")).name();
    }

    static String serving(String type, String answer) {
        return new FakeServer((_, exchange) -> FakeServer.send(exchange, 200, type, answer)).url();
    }
}
