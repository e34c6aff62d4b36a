package dev.sluice.script;

import dev.sluice.value.memory.Bytes;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * Python or shell code, with what it starts from.
 *
 * @param names for Python, each becomes a variable with the content of the file of that name and .json
 * @param files by their paths in the working folder
 */
public record Program(Language language, String code, List<String> names, Map<String, Bytes> files) {
    public enum Language {
        PYTHON,
        SHELL;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * @param output what it printed, errors included
     * @param files all that is in the working folder afterwards
     */
    public record Outcome(int exitCode, boolean timedOut, String output, Map<String, Bytes> files) {}

    /** Whether the files fit in the working folder, where each takes up whole 4 kB pages. */
    public boolean fits() {
        return files.values().stream().mapToLong(bytes -> bytes.size() + 4_096).sum() <= Sandbox.FOLDER_MB << 20;
    }

    public Program with(Map<String, Bytes> earlier) {
        Map<String, Bytes> all = new TreeMap<>(earlier);
        all.putAll(files);
        return new Program(language, code, names, all);
    }
}
