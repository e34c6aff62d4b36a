package dev.sluice.bench;

import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.OtherServer;
import dev.sluice.value.Ids;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/**
 * Two real servers on one PostgreSQL, and three faults, each with 200 agent runs in flight. Half of the runs are started
 * through the API and half from the queue. Each saves a row and sends a POST in each of its rounds.
 */
class Chaos {
    private static final int RUNS = 200;
    private static final int ROUNDS = 6;
    private static final Duration THINKING = Duration.ofSeconds(3);
    private static final Duration LONGEST_TAKEOVER = Duration.ofSeconds(60);
    private static final String KEY = Ids.token();

    private final Path folder = OtherServer.newFolder();
    private final FakeServer bank = new FakeServer((_, exchange) -> {
        Thread.sleep(200);
        FakeServer.send(exchange, 200, "application/json", "{}");
    });
    private final FakeServer model = new FakeServer((request, exchange) -> {
        Thread.sleep(THINKING.plusMillis(ThreadLocalRandom.current().nextInt(1_000)));
        String mark = mark(request);
        (mark.endsWith("#" + ROUNDS)
                        ? says("Done.")
                        : calls(
                                "create_rows",
                                "{mark: '%s'}".formatted(mark),
                                "persist_rows",
                                "{}",
                                "pay",
                                "{mark: '%s'}".formatted(mark)))
                .answer(request, exchange);
    });
    private final List<OtherServer> servers = new ArrayList<>();
    private EmbeddedPostgres postgres;

    @FunctionalInterface
    private interface Fault {
        void strike() throws Exception;
    }

    /** The run's task and the round. */
    private static String mark(FakeServer.Received request) {
        return FakeModel.said(request.json(), "user").getFirst() + "#"
                + FakeModel.said(request.json(), "assistant").size();
    }

    @Test
    void everyRunEndsAndEveryWriteHappensOnce() throws Exception {
        postgres = postgres(0);
        try {
            servers.add(server());
            servers.add(server());
            install();
            System.out.println(
                    "| Fault | Runs resumed | Slowest takeover | Model calls made again | POSTs left in doubt | Rows | POSTs sent twice |");
            survive("kill", () -> {
                servers.removeLast().process().destroyForcibly().waitFor();
            });
            servers.add(server());
            survive("freeze", () -> {
                Instant since = Instant.now();
                signal("STOP", servers.getLast());
                // Thawed once the other has begun to take over, so that both are at work on the same runs.
                Awaitility.await().atMost(LONGEST_TAKEOVER).until(() -> resumedSince(since));
                signal("CONT", servers.getLast());
            });
            survive("restart", () -> {
                Path pidFile = folder.resolve("postgres/postmaster.pid");
                ProcessHandle.of(Long.parseLong(Files.readAllLines(pidFile).getFirst()))
                        .orElseThrow()
                        .destroyForcibly();
                Thread.sleep(5_000);
                Files.delete(pidFile);
                // To let go of the folder. It logs that there was nothing left to stop.
                postgres.close();
                postgres = postgres(postgres.getPort());
                servers.forEach(OtherServer::awaitHealth);
            });
            System.out.printf(
                    "A change on one server served on the other after at most %d ms, of 20.%n",
                    slowestSpread().toMillis());
        } finally {
            for (OtherServer server : servers)
                server.process().destroyForcibly().waitFor();
            postgres.close();
        }
        org.springframework.util.FileSystemUtils.deleteRecursively(folder);
    }

    private EmbeddedPostgres postgres(int port) throws IOException {
        return EmbeddedPostgres.builder()
                .setPort(port)
                .setDataDirectory(folder.resolve("postgres"))
                .setCleanDataDirectory(false)
                .setRegisterShutdownHook(false)
                .setServerConfig("listen_addresses", "127.0.0.1")
                .setServerConfig("fsync", "on")
                .setServerConfig("synchronous_commit", "on")
                .setPGStartupWait(Duration.ofMinutes(1))
                .start();
    }

    private OtherServer server() throws IOException {
        return OtherServer.start(
                Map.of(
                        "SLUICE_DATABASE_URL",
                        "jdbc:postgresql://127.0.0.1:%d/postgres?user=postgres".formatted(postgres.getPort()),
                        "SLUICE_DATA_DIR",
                        folder.toString(),
                        "SLUICE_SECRET_KEY",
                        KEY,
                        "SLUICE_ADMIN_KEY",
                        KEY,
                        "SLUICE_EGRESS_ALLOW",
                        FakeServer.HOST),
                "-jar",
                "target/sluice.jar");
    }

    private static void signal(String name, OtherServer server) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder(
                                "sh",
                                "-c",
                                "kill -%s %d".formatted(name, server.process().pid()))
                        .start()
                        .waitFor())
                .isZero();
    }

    private Client admin() {
        return servers.getFirst().admin();
    }

    private void install() {
        admin().post("users", "{name: 'robot', roles: ['robot'], service: true}")
                .ok();
        admin().post("apply", json("""
                {format: 1, models: [{name: 'slow', provider: 'openai-chat', model: 'fake', baseUrl: '%s/v1'}],
                 classes: [{name: 'Job', properties: [{name: 'name', type: 'string'}], permissions: [{role: 'robot', operations: ['read']}]},
                           {name: 'Row', properties: [{name: 'mark', type: 'string'}], permissions: [{role: 'robot', operations: ['create']}]}],
                 flows: [{name: 'chaos', actions: [
                   {name: 'main', runBy: ['robot'], params: [{name: 'job', type: 'json'}], dataSources: [{name: 'rows', class: 'Row'}],
                    triggers: [{type: 'dataChange', class: 'Job', param: 'job', runAs: 'robot'}],
                    nodes: [{id: 'agent', type: 'agent', model: 'slow', task: '{{ job.name }}', limits: {timeoutSeconds: 600},
                             tools: [{type: 'dataSource', dataSource: 'rows', operations: ['create', 'persist']}, {type: 'action', action: 'pay'}]}]},
                   {name: 'pay', private: true, params: [{name: 'mark', type: 'string'}],
                    nodes: [{id: 'post', type: 'http', method: 'POST', url: '%s', timeoutSeconds: 300, body: {mark: '{{ mark }}'}}]}]}]}""", model.url(), bank.url())).ok();
    }

    private boolean resumedSince(Instant since) {
        return admin().get("runs?status=running&limit=20")
                .ok()
                .path("items")
                .valueStream()
                .anyMatch(run -> resumptions(run).anyMatch(since::isBefore));
    }

    private Stream<Instant> resumptions(JsonNode run) {
        return admin().events(run, "run.resumed").stream()
                .map(event -> Instant.parse(event.path("at").stringValue()));
    }

    private void survive(String name, Fault fault) throws Exception {
        int earlier = admin().items("runs").size();
        Predicate<String> ours = mark -> mark.startsWith(name);
        for (int i = 0; i < RUNS; i++) {
            Client server = servers.get(i % 2).admin();
            String job = "{name: '%s%d'}".formatted(name, i);
            if (i % 4 < 2) server.post("classes/Job/objects", job).ok();
            else
                server.send(
                                "POST",
                                "flows/chaos/actions/main/runs",
                                "{params: {job: %s}}".formatted(job),
                                "Prefer",
                                "respond-async")
                        .is(202);
        }
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .until(() -> bank.received().stream()
                                .filter(post -> post.body().contains(name))
                                .count()
                        >= 3 * RUNS / 2);
        assertThat(admin().items("runs?status=running")).hasSize(RUNS);
        Instant struck = Instant.now();
        fault.strike();
        List<JsonNode> runs = Awaitility.await()
                .atMost(Duration.ofMinutes(5))
                .pollInterval(Duration.ofSeconds(1))
                // A server answers 429 until it has caught up with a database that is back.
                .ignoreExceptionsMatching(
                        refusal -> String.valueOf(refusal.getMessage()).contains("Too Many Requests"))
                .until(
                        () -> admin().items("runs").valueStream().toList(),
                        all -> all.stream().noneMatch(run -> run.path("endedAt").isNull()));
        // What a thawed server still had in flight gets the time to do its worst.
        Thread.sleep(THINKING.multipliedBy(2));

        assertThat(runs)
                .hasSize(earlier + RUNS)
                .allSatisfy(run -> assertThat(run.path("status").stringValue())
                        .as(run::toString)
                        .isEqualTo("succeeded"));
        runs = runs.subList(0, RUNS);
        List<String> rows = Documents.each(admin().objects("Row"), "mark").stream()
                .filter(ours)
                .toList();
        assertThat(rows).hasSize(RUNS * ROUNDS).doesNotHaveDuplicates();
        List<String> posts = bank.received().stream()
                .map(post -> post.json().path("mark").stringValue())
                .filter(ours)
                .toList();
        long inDoubt = runs.stream()
                .flatMap(run -> admin().events(run, "tool.finished").stream())
                .filter(call -> call.has("error"))
                .count();
        assertThat(posts).doesNotHaveDuplicates().hasSizeBetween(RUNS * ROUNDS - (int) inDoubt, RUNS * ROUNDS);
        List<Duration> takeovers = runs.stream()
                .flatMap(this::resumptions)
                .map(at -> Duration.between(struck, at))
                .sorted()
                .toList();
        assertThat(takeovers).allSatisfy(took -> assertThat(took).isLessThanOrEqualTo(LONGEST_TAKEOVER));
        long again = model.received().stream().map(Chaos::mark).filter(ours).count() - RUNS * (ROUNDS + 1L);
        assertThat(again).as("only a call that was in flight is made again").isBetween(0L, (long) takeovers.size());
        System.out.printf(
                Locale.ROOT,
                "| %s | %d | %s | %d | %d | %,d of %,d | %d |%n",
                name,
                takeovers.size(),
                takeovers.isEmpty()
                        ? ""
                        : "%.1f s".formatted(takeovers.getLast().toMillis() / 1_000.0),
                again,
                inDoubt,
                rows.size(),
                RUNS * ROUNDS,
                posts.size() - Set.copyOf(posts).size());
    }

    private Duration slowestSpread() {
        return IntStream.range(0, 20)
                .mapToObj(i -> {
                    admin().apply(
                                    "flows",
                                    json(
                                            "{name: 'spread', actions: [{name: 'main', triggers: [{type: 'http', path: 'spread%d', auth: {type: 'key'}}]}]}",
                                            i))
                            .ok();
                    Instant published = Instant.now();
                    while (servers.getLast()
                                    .admin()
                                    .post("/hooks/spread" + i, "{}")
                                    .status()
                            == 404) Thread.onSpinWait();
                    return Duration.between(published, Instant.now());
                })
                .max(Comparator.naturalOrder())
                .orElseThrow();
    }
}
