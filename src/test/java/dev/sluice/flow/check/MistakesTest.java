package dev.sluice.flow.check;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.TestFlow;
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
            type: 'setVariable', variable: 'day', value: '{{ $now }}'                 ¦ Take the day
            type: 'setVariable', variable: 'size', value: '{{ s[0].state }}'          ¦ one of s, m
            type: 'setVariable', variable: 'out', value: '{{ s.map(t => t.titel) }}'  ¦ no property "titel"
            type: 'setVariable', variable: 'out', value: '{{ s.title }}'              ¦ Take one item first
            type: 'setVariable', variable: 'out', value: '{{ $user.role }}'           ¦ no property "role"
            type: 'if', condition: '{{ $decimal(count).minus(1) === 0 }}'             ¦ $decimal(x) != 0
            type: 'if', condition: '{{ !$decimal(count) }}'                           ¦ $decimal(x) != 0
            type: 'runCode', code: 'return words.join()', into: 'int'                 ¦ always text
            type: 'switch', value: '{{ count }}', cases: [{equals: '1'}]              ¦ never equals
            type: 'createObjects', dataSource: 's', values: {n: 'abc'}                ¦ n must be a whole number
            type: 'readObjects', dataSource: 's', filter: [{property: 'n', op: 'eq', value: '{{ words }}'}] ¦ eq on n needs
            type: 'readObjects', dataSource: 's', filter: [{any: [{property: 'n', op: 'in', value: '{{ count }}'}]}] ¦ Make a list
            type: 'readObjects', dataSource: 's', filter: [{property: 'n', op: 'gt', value: '{{ count }} kg'}] ¦ inside one pair
            type: 'readObjects', dataSource: 's', filter: [{property: 'n', op: 'ne', value: null}] ¦ isNotEmpty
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
}
