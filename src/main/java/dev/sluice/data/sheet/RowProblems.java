package dev.sluice.data.sheet;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** What is wrong with a sheet's rows, each with its row and column. */
final class RowProblems {
    private static final int MAX = 20;

    private final SortedMap<Long, List<Problem>> byRow = new TreeMap<>();

    /** Runs the work, and returns whether it succeeded. The column is empty for work on a whole row. */
    boolean attempt(long row, String column, Runnable work) {
        try {
            work.run();
            return true;
        } catch (Failure wrong) {
            byRow.computeIfAbsent(row, _ -> new ArrayList<>()).addAll(in(row, column, wrong));
            return false;
        }
    }

    /** @param column where the failure names no property itself */
    static List<Problem> in(long row, String column, Failure failure) {
        return failure.asProblems().stream()
                .map(problem -> {
                    String name =
                            problem.path().isEmpty() ? column : problem.path().substring(1);
                    return new Problem(
                            name.isEmpty() ? "/" + row : Json.pointer("/" + row, name),
                            "Row %d%s: %s".formatted(row, name.isEmpty() ? "" : ", column " + name, problem.message()),
                            problem.code(),
                            problem.apiAdvice());
                })
                .toList();
    }

    boolean isEmpty() {
        return byRow.isEmpty();
    }

    boolean isFull() {
        return byRow.size() >= MAX;
    }

    void throwIfAny() {
        if (!isEmpty()) throw new Failure(Failure.VALIDATION, list());
    }

    /** The first few, in the order of the file. */
    List<Problem> list() {
        return byRow.values().stream().flatMap(List::stream).limit(MAX).toList();
    }
}
