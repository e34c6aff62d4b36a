package dev.sluice.effect;

import dev.sluice.data.DataGate;
import dev.sluice.data.Passage;
import dev.sluice.data.Passages;
import dev.sluice.data.classes.DataClass;
import dev.sluice.flow.effect.Effect;
import dev.sluice.knowledge.Knowledge;
import dev.sluice.server.SqlSession;
import dev.sluice.value.filter.Filter;
import java.util.UUID;
import tools.jackson.databind.JsonNode;

/** Reads the text of the files that the caller may read and that pass a filter. */
public sealed interface KnowledgeEffect<A> extends BuiltInEffect<A>, Effect.ReadOnly<A> {
    record Search(DataClass files, Filter filter, String question) implements KnowledgeEffect<Passage.Found> {
        @Override
        public JsonNode describe() {
            return EffectDescriptions.objects(files.name(), filter).put("query", question);
        }

        @Override
        public Passage.Found perform(ServerContext server) throws InterruptedException {
            return server.service(Knowledge.class)
                    .search(
                            passages(server),
                            question,
                            server.account(),
                            server.flows(),
                            server.flow().catalog());
        }
    }

    record ReadPage(DataClass files, Filter filter, UUID id, int page) implements KnowledgeEffect<Passage.Whole> {
        @Override
        public JsonNode describe() {
            return EffectDescriptions.objects(files.name(), filter)
                    .put("id", id.toString())
                    .put("page", page);
        }

        @Override
        public Passage.Whole perform(ServerContext server) throws InterruptedException {
            return server.service(Knowledge.class).read(passages(server), id, page);
        }
    }

    DataClass files();

    Filter filter();

    @Override
    default String name() {
        return "knowledge";
    }

    default Passages passages(ServerContext server) {
        return server.service(DataGate.class)
                .passages(
                        server.caller(),
                        server.flow().catalog().schema(),
                        new SqlSession(server.sql()),
                        files(),
                        filter());
    }
}
