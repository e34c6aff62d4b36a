package dev.sluice.ui.runs;

import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Steps by their keys and under their parents, of which only so many are shown. */
final class StepTree {
    /** More than anyone reads on a screen. The API gives every event. */
    static final int MAX_STEPS = 20_000;

    private final Map<String, Step> byKey = new HashMap<>();
    private final List<Step> shown = new ArrayList<>();
    private final Set<Step> changed = new LinkedHashSet<>();
    private final List<Step> failures = new ArrayList<>();

    Optional<Step> find(String key) {
        return Optional.ofNullable(byKey.get(key));
    }

    List<Step> shown() {
        return shown;
    }

    /** Where each failure began, without the steps that it then went out through. */
    List<Step> failures() {
        return failures;
    }

    boolean isCut() {
        return shown.size() >= MAX_STEPS;
    }

    /** Those that are new or different since this was last called, each after its parent. */
    List<Step> takeChanged() {
        List<Step> taken = changed.stream().filter(step -> step.isShown).toList();
        changed.clear();
        return taken;
    }

    void noteChanged(Step step) {
        changed.add(step);
    }

    Step open(String key, @Nullable Step parent, Step.Sort sort, String title, JsonNode event) {
        var step = new Step(key, parent, sort, title, event);
        byKey.put(key, step);
        if (!isCut() || parent == null) show(step);
        if (parent != null && parent.sort == Step.Sort.ROUND) {
            parent.end = null;
            changed.add(parent);
        }
        return step;
    }

    private void show(Step step) {
        if (step.isShown) return;
        if (step.parent != null) {
            show(step.parent);
            step.parent.children.add(step);
        }
        step.isShown = true;
        shown.add(step);
        changed.remove(step);
        changed.add(step);
    }

    @Nullable
    Step parentOf(String path, JsonNode event) {
        return path.contains("/") ? round(path.substring(0, path.lastIndexOf('/')), event) : null;
    }

    /** A round has no event of its own: it is a part of the path that no node has. */
    Step round(String path, JsonNode event) {
        Step known = byKey.get(path);
        if (known != null) return known;
        Step parent = parentOf(path, event);
        String segment = path.substring(path.lastIndexOf('/') + 1);
        // A question that is put to a model on the side has only the one round.
        if (parent != null
                && parent.sort == Step.Sort.ROUND
                && parent.key.matches(".*/\\$[^/]*")
                && segment.equals("1")) return parent;
        String title = !segment.matches("\\d+")
                ? Texts.label(segment.replace("$", "").replaceFirst("(?<=\\D)(?=\\d+$)", " "))
                : (parent != null && parent.sort == Step.Sort.AGENT ? "Iteration " : "Round ") + segment;
        return open(path, parent, Step.Sort.ROUND, title, event);
    }

    void finish(Step step, String status, JsonNode event) {
        step.close(status, event);
        if (step.hasFailed() && shown.size() < 2 * MAX_STEPS) {
            show(step);
            boolean passedOn = !failures.isEmpty()
                    && failures.getLast().outwards().anyMatch(step::equals)
                    && failures.getLast().closing.path("error").equals(event.path("error"));
            if (!passedOn) failures.add(step);
        }
        if (step.isShown) changed.add(step);
        else byKey.remove(step.key);
        if (step.parent != null && step.parent.sort == Step.Sort.ROUND) finish(step.parent, "succeeded", event);
    }
}
