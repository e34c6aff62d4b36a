package dev.sluice.value;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Collects all that is wrong with a document, so that its author hears of it at once. */
public final class Problems {
    private static final int MOST = 500;

    private final Map<String, Problem> found = new LinkedHashMap<>();

    /** Keeps the first problem at each place: later ones there follow from it. */
    public void add(String path, String message) {
        if (found.size() < MOST) found.putIfAbsent(path, new Problem(path, message));
    }

    /** Runs a check that throws, and notes its failure at that place. */
    public void catching(String path, Runnable check) {
        try {
            check.run();
        } catch (Failure failure) {
            if (failure.problems().isEmpty()) add(path, failure.getMessage());
            failure.problems().forEach(problem -> add(path + problem.path(), problem.message()));
        }
    }

    public List<Problem> list() {
        return List.copyOf(found.values());
    }

    public void throwAs(String code) {
        if (!found.isEmpty()) throw new Failure(code, list());
    }
}
