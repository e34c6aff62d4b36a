package dev.sluice.knowledge;

import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.DataGate;
import dev.sluice.data.Passage;
import dev.sluice.data.Passages;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.model.Embedding;
import dev.sluice.model.Embeddings;
import dev.sluice.model.Model;
import dev.sluice.policy.Allowances;
import dev.sluice.policy.Spending;
import dev.sluice.server.LongWork;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Finds the passages that answer a question. */
@Service
public class Knowledge {
    private static final int PASSAGES = 6;

    /** A file that has just been added is found by the next search, unless many are before it. */
    private static final Duration INDEXING_WAIT = Duration.ofSeconds(3);

    private static final Duration EMBEDDING_TIME = Duration.ofSeconds(10);

    /**
     * @param inUse whether a published agent searches the class, so that its files are indexed as they come
     * @param trouble why that model last failed
     */
    public record Status(
            Passages.Indexing indexing,
            boolean inUse,
            @Nullable String embeddingsModel,
            @Nullable String trouble) {}

    private final Indexer indexer;
    private final Embeddings embeddings;
    private final DataGate data;
    private final Catalog catalog;
    private final Allowances allowances;
    private final Spending spending;

    Knowledge(
            Indexer indexer,
            Embeddings embeddings,
            DataGate data,
            Catalog catalog,
            Allowances allowances,
            Spending spending) {
        this.indexer = indexer;
        this.embeddings = embeddings;
        this.data = data;
        this.catalog = catalog;
        this.allowances = allowances;
        this.spending = spending;
    }

    /** As far as the caller's direct grants reach. */
    public Status status(User caller, String className) {
        CatalogSnapshot snapshot = catalog.snapshot();
        Passages passages = data.passagesDirectly(caller, snapshot.schema(), className);
        Optional<Model> model = Indexer.embeddingsModel(snapshot);
        return new Status(
                passages.progress(model.map(Embeddings::vectorSpaceOf).orElse("")),
                indexer.isInUse(passages.dataClass()),
                model.map(Model::name).orElse(null),
                indexer.trouble()
                        .filter(_ -> model.isPresent() && caller.builds())
                        .orElse(null));
    }

    /** What an agent would be given. It has the class indexed, which can cost money, so it is for the class's editors. */
    public Passage.Found tryOut(User caller, String className, String question) throws InterruptedException {
        Schema schema = catalog.snapshot().schema();
        Passages passages = data.passagesDirectly(caller, schema, className);
        if (!passages.dataClass().isEditedBy(caller))
            throw Failure.permission(
                    "Only an editor of the class %s may search its passages here.".formatted(className));
        if (question.isBlank() || question.length() > Passage.MAX_QUESTION)
            throw Failure.validation(
                    "A question has 1 to %s.".formatted(Texts.count(Passage.MAX_QUESTION, "character")));
        return search(passages, question, caller, List.of(), catalog.snapshot());
    }

    /** @param flows whose allowances hold, besides the account's. The question is embedded only where they allow that model */
    public Passage.Found search(
            Passages passages, String question, User account, List<UUID> flows, CatalogSnapshot snapshot)
            throws InterruptedException {
        int waiting = awaitIndexing(passages);
        Model model = Indexer.embeddingsModel(snapshot)
                .filter(found -> allowances.refusal(account, flows, found).isEmpty())
                .orElse(null);
        Optional<Embedding> embedding = Optional.empty();
        String warning = null;
        try {
            if (model != null) {
                allowances.uncounted(account, flows, model).ifPresent(why -> {
                    throw Failure.configuration(why);
                });
                Embeddings.Result made = embeddings.of(model, List.of(question), EMBEDDING_TIME);
                spending.add(account, flows, model, made.usage());
                embedding = Optional.of(made.vectors().getFirst());
            }
        } catch (Failure failure) {
            warning = "The search went by words alone. " + failure.inWords();
        }
        try (var _ = LongWork.QUESTION.awaitTurn()) {
            return new Passage.Found(passages.best(question, embedding, PASSAGES), waiting, warning);
        }
    }

    public Passage.Whole read(Passages passages, UUID file, int page) throws InterruptedException {
        awaitIndexing(passages);
        return passages.page(file, page);
    }

    /** Gives how many files are still waiting. */
    private int awaitIndexing(Passages passages) throws InterruptedException {
        Instant end = Instant.now().plus(INDEXING_WAIT);
        for (long pauseMs = 10; ; pauseMs *= 2) {
            int waiting = passages.notIndexed();
            indexer.request(passages.dataClass(), waiting > 0);
            if (waiting == 0 || Instant.now().plusMillis(pauseMs).isAfter(end)) return waiting;
            Thread.sleep(pauseMs);
        }
    }
}
