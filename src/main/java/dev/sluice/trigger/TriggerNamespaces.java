package dev.sluice.trigger;

import static dev.sluice.server.jooq.Tables.REALMS;

import dev.sluice.server.jooq.tables.records.RealmsRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.DSLContext;

/**
 * Keeps each endpoint's and chat's realm: the namespace of its guests, conversations and idempotency keys. A realm is made of the
 * flow's id and the trigger's first address, and follows the trigger's id from then on.
 */
record TriggerNamespaces(DSLContext sql, UUID flow) {
    static String first(UUID flow, String address) {
        return flow + " " + address;
    }

    void published(List<LocatedTrigger> before, List<LocatedTrigger> after) {
        List<RealmsRecord> rows = new ArrayList<>(sql.fetch(REALMS, REALMS.FLOW_ID.eq(flow)));
        // A version from before triggers had ids has no rows yet.
        Stream.of(before, after).forEach(version -> assignRealms(version, rows));
    }

    private void assignRealms(List<LocatedTrigger> version, List<RealmsRecord> rows) {
        Set<String> ids = version.stream().map(LocatedTrigger::id).collect(Collectors.toSet());
        for (LocatedTrigger located : version) {
            String address = located.trigger().claim().orElse(null);
            if (address == null) continue;
            List<RealmsRecord> hadAddress = rows.stream()
                    .filter(row -> address.equals(row.getAddress()) && !ids.contains(row.getTriggerId()))
                    .toList();
            // One that replaces another at its address is the same to its users, whatever its id.
            RealmsRecord own = Stream.concat(
                            rows.stream().filter(row -> row.getTriggerId().equals(located.id())), hadAddress.stream())
                    .findFirst()
                    .orElseGet(() -> fresh(address, rows));
            for (RealmsRecord other : hadAddress) {
                other.setAddress(null);
                other.store();
            }
            if (located.id().equals(own.getTriggerId()) && address.equals(own.getAddress())) continue;
            String formerId = own.getTriggerId();
            if (formerId != null)
                sql.deleteFrom(REALMS)
                        .where(REALMS.FLOW_ID.eq(flow), REALMS.TRIGGER_ID.eq(formerId))
                        .execute();
            own.setTriggerId(located.id());
            own.setAddress(address);
            own.touched(true);
            own.insert();
        }
    }

    /** One that has moved away from this address has taken its users with it. */
    private RealmsRecord fresh(String address, List<RealmsRecord> rows) {
        String first = first(flow, address);
        RealmsRecord row = sql.newRecord(REALMS);
        row.setFlowId(flow);
        row.setRealm(
                rows.stream().anyMatch(other -> first.equals(other.getRealm()))
                        ? first + " " + UUID.randomUUID()
                        : first);
        rows.add(row);
        return row;
    }
}
