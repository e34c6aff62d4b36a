package dev.sluice.flow.check;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.catalog.Bundle;
import dev.sluice.testing.App;
import dev.sluice.testing.DirectWrites;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.JsonEdits;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What must fail, or give a wrong result, is refused on save. What could work is not. */
class MistakesTest {
    private static final String THINGS = App.objectClass("""
            {properties: [{name: 'title', type: 'string'}, {name: 'n', type: 'integer'}, {name: 'due', type: 'date'},
                          {name: 'state', type: 'enum', values: ['open', 'closed']}]}""");

    private static JsonNode[] actions(String node) {
        JsonNode main = json("""
                {params: [{name: 'text', type: 'string'}, {name: 'count', type: 'integer'}, {name: 'words', type: 'string', list: true}, {name: 'any', type: 'json'}],
                 variables: [{name: 'int', type: 'integer'}, {name: 'ints', type: 'integer', list: true}, {name: 'str', type: 'string'}, {name: 'day', type: 'date'},
                             {name: 'price', type: 'decimal'}, {name: 'out', type: 'json'}, {name: 'size', type: 'enum', values: ['s', 'm']}],
                 dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'a', %s}]}""", THINGS, node);
        return new JsonNode[] {main, json("""
                {name: 'other', params: [{name: 'n', type: 'integer'}], variables: [{name: 'said', type: 'string'}],
                 dataSources: [{name: 'given', class: '%s', input: true}]}""", THINGS)};
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '~', textBlock = """
            type: 'if', condition: '{{ count }} > 0'                                  ¦ inside one pair
            type: 'while', condition: '{{ words.length }}'                            ¦ Compare it
            type: 'if', condition: '{{ s.find(t => t.n > 1) }}'                       ¦ always an object
            type: 'sleep', seconds: '{{ text }}'                                      ¦ Number(text)
            type: 'forEach', items: '{{ text }}'                                      ¦ Make a list
            type: 'forEach', items: 'words'                                           ¦ put the name in {{ }}
            type: 'forEach', items: '{{ words }} '                                    ¦ inside one pair
            type: 'forEach', items: '{{ s }}', collect: {value: '{{ item.title }}', into: 'ints'} ¦ ints must be a list
            type: 'forEach', items: '{{ s.slice(1) }}', nodes: [{id: 'b', type: 'log', message: '{{ item.titel }}'}] ¦ no property "titel"
            type: 'setVariable', variable: 'int', value: 'abc'                        ¦ int must be a whole number
            type: 'setVariable', variable: 'int', value: '{{ words }}'                ¦ Take one item
            type: 'setVariable', variable: 'int', value: ['{{ count }}']              ¦ Take one item
            type: 'setVariable', variable: 'int', value: '{{ `${count}` }}'           ¦ always text
            type: 'setVariable', variable: 'ints', value: [1, '{{ text }}']           ¦ each text
            type: 'setVariable', variable: 'str', value: '{{ count * 2 }}'            ¦ String(value)
            type: 'setVariable', variable: 'day', value: '{{ $now }}'                 ¦ Use {{ $today }}
            type: 'setVariable', variable: 'size', value: '{{ s[0].state }}'          ¦ one of s, m
            type: 'setVariable', variable: 'out', value: '{{ s.map(t => t.titel) }}'  ¦ no property "titel"
            type: 'setVariable', variable: 'out', value: '{{ s.title }}'              ¦ Take one item first
            type: 'setVariable', variable: 'out', value: '{{ $user.role }}'           ¦ no property "role"
            type: 'if', condition: '{{ [1].reduce((a, b) => a + $decimal(b), 0) === 1 }}' ¦ $decimal(x) != 0
            type: 'if', condition: '{{ $decimal(count).minus(1) === 0 }}'             ¦ $decimal(x) != 0
            type: 'if', condition: '{{ !$decimal(count) }}'                           ¦ $decimal(x) != 0
            type: 'runCode', code: 'let sum = $decimal(0); for (const t of s) sum += t.n; return sum ? 1 : 0' ¦ $decimal(x) != 0
            type: 'runCode', code: 'return words.join()', into: 'int'                 ¦ always text
            type: 'switch', value: '{{ count }}', cases: [{equals: '1'}]              ¦ never equals
            type: 'createObjects', dataSource: 's', values: {n: 'abc'}                ¦ n must be a whole number
            type: 'createObjects', dataSource: 's', values: [{n: '{{ words }}'}]      ¦ n must be a whole number
            type: 'updateObjects', dataSource: 's', values: {n: {add: '{{ text }}'}}  ¦ n must be a whole number
            type: 'createObjects', dataSource: 's', values: '{{ words.map(w => ({titel: w})) }}' ¦ no property "titel"
            type: 'readObjects', dataSource: 's', filter: [{property: 'n', op: 'eq', value: '{{ words }}'}] ¦ eq on n needs
            type: 'readObjects', dataSource: 's', filter: [{any: [{property: 'n', op: 'in', value: '{{ count }}'}]}] ¦ Make a list
            type: 'readObjects', dataSource: 's', filter: [{property: 'n', op: 'gt', value: '{{ count }} kg'}] ¦ inside one pair, as in {{ -n }}
            type: 'runAction', action: 'other', params: {n: 'abc'}                    ¦ n must be a whole number
            type: 'runAction', action: 'other', outputs: {said: 'int'}                ¦ always text
            type: 'runAction', action: 'other', params: {given: '{{ s.map(t => ({...t, n: 1})) }}'} ¦ would be lost
            """)
    void isRefusedWithHowToMendIt(String node, String advice) {
        assertThat(ADMIN.apply("flows", new TestFlow(unique("flow")).document(actions(node)))
                        .is(422)
                        .path("problems"))
                .singleElement()
                .satisfies(problem ->
                        assertThat(problem.path("message").stringValue()).contains(advice));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "type: 'if', condition: '{{ any }}'",
                "type: 'if', disabled: true, condition: '{{ count }} > 0'",
                "type: 'runCode', code: 'let sum = $decimal(0); sum += ` kr`; return sum', into: 'str'",
                "type: 'updateObjects', dataSource: 's', values: {n: '{{ ({add: count}) }}', title: '{{ count }} left'}",
                "type: 'if', condition: '{{ text && any }}'",
                "type: 'if', condition: '{{ $decimal(count) != 0 }}'",
                "type: 'forEach', items: '{{ text?.split(`,`) ?? [] }}'",
                "type: 'setVariable', variable: 'int', value: '{{ price }}'",
                "type: 'setVariable', variable: 'int', value: '{{ any ? null : text }}'",
                "type: 'setVariable', variable: 'day', value: '{{ count }}-01-01'",
                "type: 'setVariable', variable: 'size', value: '{{ text }}'",
                "type: 'setVariable', variable: 'str', value: '{{ s[0].due }}'",
                "type: 'setVariable', variable: 'out', value: '{{ s.map(t => ({...t, more: 1})).map(t => t.more) }}'",
                "type: 'setVariable', variable: 'out', value: '{{ [any].map(s => s.whatever) }}'",
                "type: 'runCode', code: 'for (const t of s) t.seen = true; return s.filter(t => t.seen).length', into: 'int'",
                "type: 'runCode', code: 'let x = text; x = 1; return x', into: 'int'",
                "type: 'runCode', code: 'const all = []; s.forEach(t => all.push(t.n)); return all', into: 'ints'",
                "type: 'switch', value: '{{ price }}', cases: [{equals: 1.5}, {equals: null}]",
                "type: 'readObjects', dataSource: 's', filter: [{property: 'n', op: 'eq', value: '{{ text }}'}, {property: 'due', op: 'lt', value: '{{ $now }}'}, {property: 'state', op: 'in', value: '{{ words }}'}]",
                "type: 'runAction', action: 'other', params: {given: '{{ s }}', n: '{{ words.length }}'}"
            })
    void whatCouldWorkIsSaved(String node) {
        assertThat(ADMIN.apply("flows", new TestFlow(unique("flow")).document(actions(node)))
                        .ok()
                        .path("warnings"))
                .isEmpty();
    }

    @Test
    void aPublishedFlowWithAMistakeIsStillServedAndTestedAndHoldsNothingUp() {
        String notes = App.objectClass("{properties: [{name: 'title', type: 'string'}]}", "{title: 'kept'}");
        Function<String, JsonNode> action = condition -> json("""
                {dataSources: [{name: 's', class: '%s'}], variables: [{name: 'out', type: 'json'}], nodes: [{id: 'read', type: 'readObjects', dataSource: 's'},
                  {id: 'set', type: 'setVariable', variable: 'out', value: '{{ s[0].title }}'}, {id: 'never', type: 'if', condition: false, then: [{id: 'wrong', type: 'if', condition: '%s'}]}]}""", notes, condition);
        TestFlow flow = App.flow(action.apply("{{ s.length > 0 }}"));
        JsonNode stored = flow.document(action.apply("{{ s.length }} > 0"));
        DirectWrites.version(flow, stored);
        DirectWrites.draft(flow, stored);

        FinishedRun.of(flow.run()).keepAs("kept");
        assertThat(ADMIN.post("flows/" + flow.name() + "/tests/run", "{}")
                        .ok()
                        .at("/items/0/passed")
                        .booleanValue())
                .isTrue();
        JsonNode exported = ADMIN.get("flows/" + flow.name() + "/export").ok();
        JsonNode withoutTests = exported.deepCopy();
        JsonEdits.put(withoutTests, "/flows/0/tests", null);
        assertThat(Bundle.snapshotOf(withoutTests).flows()).containsKey(flow.name());
        assertThat(ADMIN.post("apply", exported).ok().at("/warnings/0/message").stringValue())
                .contains("always text");
        ADMIN.post(
                        "apply?force=true",
                        Bundle.of(
                                "classes",
                                json(
                                        "{name: '%s', properties: [{name: 'subject', type: 'string', renamedFrom: 'title'}]}",
                                        notes)))
                .ok();
        assertThat(flow.result()).isEqualTo(json("{out: 'kept'}"));
        ADMIN.apply("flows", stored.asObject().put("description", "Changed.")).is(422);
    }
}
