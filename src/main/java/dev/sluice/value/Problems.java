package dev.sluice.value;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Collects all that is wrong with a document, so that its author hears of it at once. */
public final class Problems {
    private static final int MAX = 500;

    private final Map<String, Problem> found = new LinkedHashMap<>();

    public void add(String path, String message) {
        add(new Problem(path, message));
    }

    /** Keeps the first problem at each place: later ones there follow from it. */
    public void add(Problem problem) {
        if (found.size() < MAX) found.putIfAbsent(problem.path(), problem);
    }

    /** Adds the problems of a document that is at that place in this one. */
    public void addAll(String place, List<Problem> problems) {
        problems.forEach(problem -> add(problem.under(place)));
    }

    /** Runs a check that throws, and notes its failure at that place. */
    public void catching(String path, Runnable check) {
        try {
            check.run();
        } catch (Failure failure) {
            if (failure.problems().isEmpty()) add(path, failure.getMessage());
            addAll(path, failure.problems());
        }
    }

    public List<Problem> list() {
        return List.copyOf(found.values());
    }

    public void throwAs(String code) {
        if (!found.isEmpty()) throw new Failure(code, list());
    }
}
