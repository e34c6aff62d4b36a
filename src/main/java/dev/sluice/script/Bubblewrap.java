package dev.sluice.script;

import dev.sluice.server.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.util.function.SingletonSupplier;

/** The command that builds a sandbox, and runs a program in it. */
final class Bubblewrap {
    private static final List<String> SOFTWARE = List.of(
            "/usr",
            "/bin",
            "/sbin",
            "/lib",
            "/lib64",
            "/etc/alternatives",
            "/etc/ld.so.cache",
            "/etc/fonts",
            "/etc/matplotlibrc");

    /** The working folder. Installed software keeps its paths inside the sandbox, so this is a path where none is installed. */
    static final String FOLDER = "run/sandbox/";

    /** The folder comes in and goes out as an archive, so its size is that of a tmpfs and nothing is written to a disk. */
    private static final String DRIVER = """
            set -e
            tar -xmf - --no-same-owner -C /
            cd /%1$s
            set +e
            timeout -s KILL "$@" </dev/null >/tmp/output 2>&1
            status=$?
            kill -KILL -1 2>/dev/null
            tar -cf - --hard-dereference --ignore-failed-read -C / tmp/output %1$s 2>/dev/null
            exit $status""".formatted(FOLDER);

    private static final String PYTHON = """
            import json, sys
            names = {name: json.load(open(name + '.json', encoding='utf-8')) for name in sys.argv[1:]}
            exec(compile(open('/tmp/code', encoding='utf-8').read(), '/tmp/code', 'exec'), {'__name__': '__main__', **names})""";

    /** The operator's interpreter, and the folders that it needs. */
    private record Python(String executable, List<String> folders) {}

    private final Supplier<Optional<Python>> python;
    private final Path dataDir;

    Bubblewrap(Settings settings) {
        dataDir = settings.dataDir();
        python = SingletonSupplier.of(() -> ask(settings.python()));
    }

    boolean hasPython() {
        return python.get().isPresent();
    }

    private static Optional<Python> ask(String interpreter) {
        try {
            Process asked = new ProcessBuilder(
                            interpreter,
                            "-I",
                            "-c",
                            "import sys; print(sys.executable, sys.prefix, sys.base_prefix, sep='\\n')")
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            List<String> lines = asked.inputReader().lines().toList();
            return lines.size() == 3
                    ? Optional.of(new Python(
                            lines.getFirst(),
                            lines.stream()
                                    .skip(1)
                                    .filter(folder -> !folder.equals("/"))
                                    .toList()))
                    : Optional.empty();
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    List<String> command(Program program, int seconds) {
        Optional<Python> interpreter = python.get();
        List<String> folders = Stream.concat(
                        SOFTWARE.stream(), interpreter.stream().flatMap(found -> found.folders().stream()))
                .distinct()
                .toList();
        List<String> command = new ArrayList<>(List.of(
                "bwrap --unshare-all --unshare-user --disable-userns --uid 1000 --gid 1000 --cap-drop ALL --die-with-parent --new-session --hostname sandbox --proc /proc --dev /dev"
                        .split(" ")));
        for (String scratch : List.of("/" + FOLDER, "/tmp", "/dev/shm"))
            command.addAll(List.of("--size", String.valueOf(Sandbox.FOLDER_MB << 20), "--tmpfs", scratch));
        folders.forEach(folder -> command.addAll(List.of("--ro-bind-try", folder, folder)));
        if (folders.stream().anyMatch(dataDir::startsWith))
            command.addAll(List.of("--tmpfs", dataDir.toString(), "--remount-ro", dataDir.toString()));
        command.addAll(List.of("--remount-ro", "/dev", "--remount-ro", "/"));
        Map.of(
                        "PATH",
                        interpreter
                                        .map(found ->
                                                Path.of(found.executable()).getParent() + ":")
                                        .orElse("") + "/usr/local/bin:/usr/bin:/bin",
                        "HOME",
                        "/tmp",
                        "LANG",
                        "C.UTF-8",
                        "PYTHONUNBUFFERED",
                        "1",
                        "PYTHONDONTWRITEBYTECODE",
                        "1",
                        "MPLBACKEND",
                        "Agg",
                        "OMP_NUM_THREADS",
                        "1",
                        "OPENBLAS_NUM_THREADS",
                        "1")
                .forEach((name, value) -> command.addAll(List.of("--setenv", name, value)));
        // Libraries reserve far more address space than they use, so this limit is loose, and Sandbox checks the
        // resident memory.
        command.addAll(List.of(
                "prlimit",
                "--as=" + ((4L * Sandbox.MEMORY_MB) << 20),
                "--nproc=" + 4 * Sandbox.MAX_PROCESSES,
                "--nofile=256",
                "--core=0",
                "--fsize=" + (Sandbox.FOLDER_MB << 20),
                "nice",
                "sh",
                "-c",
                DRIVER,
                "sh",
                String.valueOf(seconds)));
        command.addAll(
                program.language() == Program.Language.SHELL
                        ? List.of("bash", "/tmp/code")
                        : List.of(interpreter.orElseThrow().executable(), "-c", PYTHON));
        command.addAll(program.names());
        return command;
    }
}
