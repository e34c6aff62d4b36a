package dev.sluice.testing;

import dev.sluice.server.Cluster;
import dev.sluice.value.Json;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Writes straight to the database, to leave things as an earlier release or a damaged database would. */
public final class DirectWrites {
    private DirectWrites() {}

    /** Every cache is loaded again afterwards, as at a start. */
    public static void sql(String statement, Object... values) {
        Cluster cluster = App.bean(Cluster.class);
        cluster.change(Cluster.Topic.CATALOG, sql -> sql.execute(statement, values));
        Stream.of(Cluster.Topic.POLICY, Cluster.Topic.ACCESS).forEach(topic -> cluster.change(topic, _ -> 0));
    }

    /** As the flow's next version, which goes live. */
    public static void version(TestFlow flow, JsonNode document) {
        sql("""
                with next as (update flows set version = version + 1 where name = ? returning id, version),
                     moved as (update automations set version = next.version from next where flow_id = next.id)
                insert into flow_versions select id, version, ?::json, 'admin' from next""", flow.name(), Json.text(document));
    }

    public static void draft(TestFlow flow, JsonNode document) {
        sql("update flows set draft = ?::json where name = ?", Json.text(document), flow.name());
    }
}
