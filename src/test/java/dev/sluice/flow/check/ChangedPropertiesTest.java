package dev.sluice.flow.check;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.catalog.Bundle;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** A property that is renamed or removed never reads as null. */
class ChangedPropertiesTest {
    private final String things = App.objectClass("{properties: [{name: 'title', type: 'string'}]}", "{title: 'kept'}");

    private Client.Answer change(String query, String properties) {
        return ADMIN.post(
                "apply" + query, Bundle.of("classes", json("{name: '%s', properties: [%s]}", things, properties)));
    }

    private Client.Answer rename(String query) {
        return change(query, "{name: 'subject', type: 'string', renamedFrom: 'title'}");
    }

    private TestFlow reading(String nodes) {
        return App.flow("""
                {params: [{name: 'sent', type: 'json', default: {title: 'own'}}], dataSources: [{name: 's', class: '%s'}],
                 variables: [{name: 'out', type: 'json'}, {name: 'held', type: 'json'}], returns: ['out'],
                 nodes: [{id: 'read', type: 'readObjects', dataSource: 's'}, %s]}""", things, nodes);
    }

    @Test
    void everyReadThatIsCertainFollows() {
        TestFlow flow = reading("""
                {id: 'code', type: 'runCode', into: 'held', code: 'const [first] = s, all = []; for (const {title} of s) all.push(title); return [first.title, ...all]'},
                {id: 'each', type: 'forEach', items: '{{ s.filter(t => t.title) }}', as: 'package', nodes: [{id: 'path', type: 'log', message: '{{ package.title }}'}]},
                {id: 'loop', type: 'forEach', items: '{{ s.toSorted((a, b) => a.title < b.title ? -1 : 1) }}', nodes: [{id: 'set', type: 'setVariable', variable: 'out', value: [
                  '{{ held }}', '{{ item.title }}', "{{ s.map(t => t['title']) }}", '{{ s.map(({title, title: same = 1}) => ({title, same})).map(x => x.title + x.same) }}',
                  '{{ s.find(t => t?.title)?.title }}', '{{ s.reduce((all, t) => all + t.title, ``) }}', '{{ (s[0] ?? {}).title }}', '{{ sent.title }}']}]}""");
        JsonNode before = flow.result();
        assertThat(rename("").ok().path("warnings")).isEmpty();
        assertThat(flow.result()).isEqualTo(before);
        assertThat(before.toString()).doesNotContain("null").contains("own");
        assertThat(flow.draft().toString()).contains("package.subject");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"held.map(t => t.title)", "['title'].map(name => s[0][name])", "s.concat(s).map(t => t.title)"})
    void aReadThatIsUncertainKeepsItFromChanging(String read) {
        TestFlow flow = reading(
                "{id: 'hold', type: 'setVariable', variable: 'held', value: '{{ s }}'}, {id: 'set', type: 'setVariable', variable: 'out', value: \"{{ %s }}\"}"
                        .formatted(read));
        assertThat(rename("").refused(409)).contains(flow.name(), "/actions/0/nodes/2/value", "x.subject ?? x.title");
        assertThat(change("?drop=true", "").refused(409)).contains("loses that property");
        assertThat(rename("?force=true").ok().path("warnings")).hasSize(1);
    }

    @Test
    void codeThatReadsBothNamesLetsItChange() {
        TestFlow flow = reading(
                "{id: 'hold', type: 'setVariable', variable: 'held', value: '{{ s[0] }}'}, {id: 'set', type: 'setVariable', variable: 'out', value: '{{ held.subject ?? held.title }}'}");
        rename("").ok();
        assertThat(flow.result()).isEqualTo(json("{out: 'kept'}"));
    }

    @Test
    void aFlowThatIsHandedTheObjectsCountsToo() {
        TestFlow called = App.flow(
                "{params: [{name: 'thing', type: 'json'}], nodes: [{id: 'say', type: 'log', message: '{{ thing.title }}'}]}");
        reading("{id: 'call', type: 'runFlow', flow: '%s', action: 'main', params: {thing: '{{ s[0] }}'}}"
                .formatted(called.name()));
        assertThat(rename("").refused(409)).contains(called.name());
    }

    @Test
    void soDoesADraft() {
        TestFlow flow = reading("{id: 'hold', type: 'setVariable', variable: 'held', value: '{{ s }}'}");
        flow.edit("nodes/1/value", Json.of("{{ held.title }}"));
        assertThat(rename("").refused(409)).contains("draft of " + flow.name());
    }

    @Test
    void aPropertyThatIsReadCannotBeRemoved() {
        reading("{id: 'set', type: 'setVariable', variable: 'out', value: '{{ s.map(t => t.title) }}'}");
        assertThat(change("?drop=true&force=true", "").refused(409)).contains("has no property \"title\"");
    }
}
