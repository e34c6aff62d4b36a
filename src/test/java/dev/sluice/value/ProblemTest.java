package dev.sluice.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ProblemTest {
    private final Problem problem = new Problem("/a", "Values would be lost.", Problem.Code.NEEDS_DROP);

    @Test
    void aCodeSurvivesBeingCollectedUnderAnotherPlace() {
        var problems = new Problems();
        problems.catching("/classes/0", () -> {
            throw new Failure(Failure.CONFLICT, List.of(problem));
        });
        var failure = new Failure(Failure.CONFLICT, problems.list());
        assertThat(failure.problems().getFirst().path()).isEqualTo("/classes/0/a");
        assertThat(failure.has(Problem.Code.NEEDS_DROP)).isTrue();
        assertThat(failure.has(Problem.Code.NEEDS_FORCE)).isFalse();
    }

    @Test
    void jsonHasNoCode() {
        assertThat(Json.of(problem).propertyNames()).containsExactly("path", "message");
        assertThat(Json.MAPPER.readValue(Json.text(problem), Problem.class))
                .isEqualTo(new Problem("/a", problem.message()));
    }
}
