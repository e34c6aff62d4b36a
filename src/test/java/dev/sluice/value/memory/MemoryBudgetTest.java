package dev.sluice.value.memory;

import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.sluice.testing.Concurrently;
import dev.sluice.value.Json;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class MemoryBudgetTest {
    private static final int MB = 1 << 20;

    private final MemoryBudget budget = new MemoryBudget(100 * MB);

    private static void take(MemoryAccount account, long bytes) {
        MemoryScope.of(account).take(bytes);
    }

    private static CompletableFuture<Void> takeLater(MemoryAccount account, long bytes) {
        return CompletableFuture.runAsync(() -> take(account, bytes), Thread::startVirtualThread);
    }

    @Test
    void largeWorkLeavesRoomForSmallWork() {
        take(budget.forRequest(), 79 * MB);
        assertThatThrownBy(() -> take(budget.forRequest(), 7 * MB))
                .hasMessage("Other work has taken this server's memory budget of 100 MB. Try again shortly.");
        MemoryAccount small = budget.forRun();
        assertThat(small.tryTake(3 * MB)).isTrue();
    }

    @Test
    void whatCouldNeverFitIsRefusedAndDoesNotWait() {
        budget.lasting().resize(30 * MB);
        assertThatThrownBy(() -> take(budget.forRun(), 51 * MB))
                .hasMessageStartingWith("This run needs more than the 50 MB of memory");
    }

    @Test
    void aRunWaitsUntilOthersHaveGivenBack() {
        MemoryAccount first = budget.forRun();
        take(first, 60 * MB);
        var second = takeLater(budget.forRun(), 60 * MB);
        Awaitility.await().until(() -> budget.waiting() == 1);
        first.close();
        second.join();
        assertThat(budget.used() / MB).isEqualTo(60);
    }

    @Test
    void ofTwoThatWouldWaitForEachOtherTheLaterIsRefused() {
        MemoryAccount first = budget.forRun();
        MemoryAccount second = budget.forRun();
        first.add(40 * MB);
        second.add(40 * MB);
        var more = takeLater(first, 20 * MB);
        Awaitility.await().until(() -> budget.waiting() == 1);
        assertThatThrownBy(() -> take(second, 20 * MB)).hasMessageContaining("other work has taken the 100 MB");
        second.close();
        more.join();
    }

    @Test
    void aWaitEndsWhenLastingMemoryTakesWhatItWaitedFor() {
        MemoryAccount atWork = budget.forRun();
        MemoryAccount caller = budget.forRequest();
        MemoryAccount run = budget.forRun();
        atWork.add(50 * MB);
        caller.add(30 * MB);
        run.awaitedBy(caller);
        var more = takeLater(run, 30 * MB);
        Awaitility.await().until(() -> budget.waiting() == 1);
        budget.lasting().resize(40 * MB);
        atWork.close();
        assertThatThrownBy(more::join).hasMessageContaining("other work has taken the 100 MB");
    }

    @Test
    void aRunThatHasEndedHoldsNoOtherBackThoughItsCallerStillHasItsAccount() {
        MemoryAccount run = budget.forRun().shared();
        take(run, 20 * MB);
        assertThat(budget.large.admits(budget.forRun(), 40 * MB)).isFalse();
        run.close();
        assertThat(budget.large.admits(budget.forRun(), 40 * MB)).isTrue();
    }

    @Test
    void runsThatEachFitAloneAllEndThoughTheyGrowBitByBit() {
        assertThat(Concurrently.run(20, _ -> {
                    try (MemoryAccount run = budget.forRun()) {
                        for (int i = 0; i < 25; i++) {
                            take(run, MB);
                            LockSupport.parkNanos(1_000);
                        }
                        return run.used() / MB;
                    }
                }))
                .containsOnly(25L);
    }

    @Test
    void manyRunsOfMiddlingSizeAllEndWhileMemoryIsShort() {
        budget.lasting().resize(60 * MB);
        assertThat(Concurrently.run(20, _ -> {
                    try (MemoryAccount run = budget.forRun()) {
                        for (int i = 0; i < 40; i++) {
                            take(run, MB / 4);
                            LockSupport.parkNanos(1_000);
                        }
                        return run.used() / MB;
                    }
                }))
                .containsOnly(10L);
    }

    @Test
    void aWaitEndsWhenItsOwnCallerHasTakenWhatItWaitedFor() {
        MemoryAccount atWork = budget.forRun();
        MemoryAccount caller = budget.forRequest();
        MemoryAccount run = budget.forRun();
        atWork.add(60 * MB);
        run.awaitedBy(caller);
        var more = takeLater(run, 30 * MB);
        Awaitility.await().until(() -> budget.waiting() == 1);
        caller.add(60 * MB);
        atWork.close();
        assertThatThrownBy(more::join).hasMessageContaining("other work has taken the 100 MB");
    }

    @Test
    void aLargeRequestIsRefusedBeforeItBeginsIfOthersAreLikelyToTakeWhatItNeeds() {
        MemoryAccount first = budget.forRequest();
        MemoryAccount second = budget.forRequest();
        first.expect(50 * MB);
        assertThatThrownBy(() -> second.expect(50 * MB)).hasMessageEndingWith("Try again shortly.");
        first.close();
        assertThatCode(() -> second.expect(50 * MB)).doesNotThrowAnyException();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSpoolGivesBackWhatWasAddedAndCountsOnlyWhatStaysOffDisk(boolean isOffDisk) {
        MemoryAccount account = budget.forTask();
        if (isOffDisk) account.keepOffDisk();
        List<String> texts = List.of("a".repeat(MB), "", "b".repeat(3 * MB + 1), "c");
        try (var _ = account.enter()) {
            var spool = new Spool();
            List<Bytes> added = texts.stream()
                    .map(text -> Memory.scoped(() -> spool.add(Bytes.of(text).open())))
                    .toList();
            assertThat(account.used() / MB).isEqualTo(isOffDisk ? 4 : 0);
            assertThat(added.stream().map(Bytes::sha256))
                    .containsExactlyElementsOf(
                            texts.stream().map(Bytes::of).map(Bytes::sha256).toList());
        }
    }

    @Test
    void aCallerNeverWaitsForWhatItsEndedRunStillHas() {
        MemoryAccount caller = budget.forRequest();
        caller.waitFromNowOn();
        try (MemoryAccount run = budget.forRun()) {
            MemoryScope.of(caller).handTo(run, new byte[50 * MB]);
        }
        assertThatThrownBy(() -> take(caller, 50 * MB)).hasMessageContaining("other work has taken the 100 MB");
    }

    @Test
    void noFurtherRunBecomesLargeWhileALargeOneWaits() {
        MemoryAccount first = budget.forRun();
        MemoryAccount atWork = budget.forRun();
        take(first, 10 * MB);
        atWork.add(60 * MB);
        var more = takeLater(first, 20 * MB);
        Awaitility.await().until(() -> budget.waiting() == 1);
        first.settle();
        assertThat(budget.large.admits(budget.forRun(), 30 * MB)).isFalse();
        atWork.close();
        more.join();
    }

    @Test
    void aRunNeverWaitsForItsOwnCaller() {
        MemoryAccount caller = budget.forRequest();
        MemoryAccount run = budget.forRun();
        take(caller, 40 * MB);
        run.awaitedBy(caller);
        assertThatThrownBy(() -> take(run, 60 * MB)).hasMessageContaining("other work has taken the 100 MB");
    }

    @Test
    void aThreadWithAConnectionNeverWaits() {
        take(budget.forRun(), 70 * MB);
        Memory.noteConnection(1);
        try (var scope = budget.forRun().enter()) {
            assertThatThrownBy(() -> scope.take(30 * MB)).isInstanceOf(MemoryRefusal.class);
            assertThatThrownBy(() -> scope.triedAgain().take(30 * MB)).isInstanceOf(TryAgain.class);
        } finally {
            Memory.noteConnection(-1);
        }
    }

    @Test
    void whatValuesShareCountsOnceAndUntilTheLastLetsGo() {
        JsonNode row = Json.object().put("text", "x".repeat(MB));
        JsonNode one = Json.array().add(row).add(row);
        JsonNode other = Json.array().add(row);
        MemoryAccount account = budget.forTask();
        account.hold(one);
        account.hold(other);
        assertThat(account.used()).isBetween((long) MB, MB + 1_000L);
        account.release(one);
        assertThat(account.used()).isGreaterThan(MB);
        account.release(other);
        assertThat(account.used()).isZero();
    }

    @Test
    void aScopeGivesBackAllThatWasTakenAndKeptInIt() {
        MemoryAccount account = budget.forTask();
        try (var scope = account.enter()) {
            scope.take(2 * MB);
            scope.keep("x".repeat(MB));
            assertThat(account.used())
                    .as("What was taken for a value becomes the value's")
                    .isEqualTo(2 * MB);
        }
        assertThat(budget.used()).isZero();
    }

    @Test
    void oneWideCharacterDoublesAText() {
        assertThat(Sizes.characters("é".repeat(100))).isEqualTo(100);
        assertThat(Sizes.characters("é".repeat(99) + "€")).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{x: 1.5, y: 2.5}",
                "[[[]]]",
                "'a text of some length, as people write them'",
                "7",
                "{a: {b: ['c', null]}}"
            })
    void aDocumentIsCountedAsItsTreeBeforeItIsParsed(String item) {
        byte[] document = Json.bytes(Collections.nCopies(10_000, json(item)));
        MemoryAccount account = budget.forTask();
        try (var _ = account.enter()) {
            JsonNode tree = Json.parse(document);
            assertThat(account.used()).isCloseTo(Sizes.of(tree), withinPercentage(15));
        }
    }
}
