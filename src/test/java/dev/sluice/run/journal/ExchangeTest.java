package dev.sluice.run.journal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.flow.effect.Effect;
import dev.sluice.flow.effect.EffectContext;
import dev.sluice.testing.Documents;
import dev.sluice.value.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExchangeTest {
    private record Undeclared(String name) implements Effect<Boolean> {
        @Override
        public Boolean standIn() {
            return false;
        }

        @Override
        public Boolean perform(EffectContext context) {
            return true;
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {gate: 'email', request: {}}                  | true  | true
            {gate: 'http', request: {method: 'POST'}}     | true  | true
            {gate: 'http', request: {method: 'GET'}}      | false | true
            {gate: 'model', request: {}}                  | false | true
            {gate: 'query', request: {}}                  | false | false
            {gate: 'email', request: {}, readOnly: true}  | false | true
            """)
    void theDeclarationCountsAndOtherwiseTheName(String stored, boolean changesOutside, boolean mustBeReplayed) {
        Exchange exchange = Json.MAPPER.treeToValue(Documents.json(stored), Exchange.class);
        assertThat(exchange.changesOutside()).isEqualTo(changesOutside);
        assertThat(exchange.mustBeReplayed()).isEqualTo(mustBeReplayed);
    }

    @Test
    void anEffectThatDeclaresNothingCountsAsAChangeWhateverItIsCalled() {
        Exchange stored = Json.MAPPER.treeToValue(Json.of(Exchange.of(new Undeclared("query"))), Exchange.class);
        assertThat(stored.changesOutside()).isTrue();
        assertThat(stored.mustBeReplayed()).isTrue();
    }
}
