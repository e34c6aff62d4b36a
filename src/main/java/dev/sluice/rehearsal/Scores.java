package dev.sluice.rehearsal;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.model.Usage;
import dev.sluice.value.shape.ShapeWriter;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * An evaluation's progress and results so far.
 *
 * @param status {@code running}, {@code done} or {@code cancelled}
 * @param variants in the order of the evaluation's
 */
public record Scores(
        UUID id,
        String user,
        Instant createdAt,
        String status,
        int done,
        int total,
        List<Score> variants,
        List<Attempt> attempts,
        Evaluation evaluation) {
    /**
     * One case in one variant, each by its position. This is a stored format.
     *
     * @param run null if it could not be started
     * @param verdict null while it is under way
     */
    public record Attempt(
            @JsonProperty("case") int caseNumber,
            int variant,
            @Nullable UUID run,
            @Nullable Verdict verdict) {}

    /**
     * @param durationMs without its time in the queue
     * @param offered of the tools that any case wants not called, those that this run's agents had. Null if that is not known
     */
    public record Verdict(
            boolean passed,
            List<String> failures,
            Usage usage,
            long durationMs,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            List<String> offered) {
        static Verdict failed(String why) {
            return new Verdict(false, List.of(why), Usage.NONE, 0, List.of());
        }

        Verdict failing(List<String> more) {
            return more.isEmpty()
                    ? this
                    : new Verdict(
                            false,
                            Stream.concat(failures.stream(), more.stream()).toList(),
                            usage,
                            durationMs,
                            offered);
        }
    }

    /** @param passRate from 0 to 1, of those that are done, or null before any is */
    public record Score(
            String title, int passed, int done, @Nullable Double passRate, Usage usage, long medianMs) {
        static Score of(Evaluation.Variant variant, List<Verdict> verdicts) {
            int passed = (int) verdicts.stream().filter(Verdict::passed).count();
            return new Score(
                    variant.title(),
                    passed,
                    verdicts.size(),
                    verdicts.isEmpty() ? null : (double) passed / verdicts.size(),
                    verdicts.stream().map(Verdict::usage).reduce(Usage.NONE, Usage::plus),
                    verdicts.stream()
                            .map(Verdict::durationMs)
                            .sorted()
                            .skip(verdicts.size() / 2)
                            .findFirst()
                            .orElse(0L));
        }
    }

    @JsonIgnore
    public boolean isRunning() {
        return status.equals(Evaluations.RUNNING);
    }

    static Scores of(
            UUID id, String user, Instant createdAt, String status, Evaluation evaluation, List<Attempt> attempts) {
        List<Score> scores = IntStream.range(0, evaluation.variants().size())
                .mapToObj(i -> Score.of(
                        evaluation.variants().get(i),
                        attempts.stream()
                                .filter(one -> one.variant() == i)
                                .flatMap(one -> Stream.ofNullable(one.verdict()))
                                .toList()))
                .toList();
        return new Scores(
                id,
                user,
                createdAt,
                status,
                scores.stream().mapToInt(Score::done).sum(),
                evaluation.runs(),
                scores,
                attempts,
                evaluation);
    }

    /** The API returns the evaluation in the same form that it accepts. */
    @JsonProperty("evaluation")
    JsonNode evaluationAsGiven() {
        return ShapeWriter.write(evaluation);
    }
}
