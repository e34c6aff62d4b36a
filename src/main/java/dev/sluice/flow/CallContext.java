package dev.sluice.flow;

import dev.sluice.connect.McpClient;
import dev.sluice.connect.McpTarget;
import dev.sluice.connect.WebSearch;
import dev.sluice.data.FileContent;
import dev.sluice.data.Passage;
import dev.sluice.data.Reads;
import dev.sluice.data.classes.DataClass;
import dev.sluice.model.Images;
import dev.sluice.model.ModelRequest;
import dev.sluice.model.Reply;
import dev.sluice.model.RetryPolicy;
import dev.sluice.model.TextListener;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.outbound.HttpValue;
import dev.sluice.outbound.Mail;
import dev.sluice.outbound.Network;
import dev.sluice.script.Program;
import dev.sluice.script.Scripts;
import dev.sluice.script.Values;
import dev.sluice.value.filter.Filter;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The gates that a call may use.
 *
 * @param reads for files' content, which is too large to pass through a step
 * @param stage keeps a new file's bytes, for a later step to put into a data source
 * @param liveText reaches those who are watching the run
 */
public record CallContext(
        ModelGate models,
        WebGate network,
        MailGate mail,
        McpGate mcp,
        SandboxGate sandbox,
        KnowledgeGate knowledge,
        Scripts scripts,
        Reads reads,
        Function<FileContent, UUID> stage,
        Snapshot snapshot,
        TextListener liveText) {

    /** Refuses a model that may not be used here, and charges each reply to the month's budgets. */
    public interface ModelGate {
        Reply reply(ModelRequest turn, RetryPolicy retryPolicy, TextListener listener) throws InterruptedException;

        Images.GeneratedImage draw(Images.ImageRequest wish) throws InterruptedException;
    }

    public interface WebGate {
        /** @param admit is told each address before it is called, redirects too, and may throw */
        <T> T send(HttpRequest request, Consumer<URI> admit, Network.Reading<T> reading)
                throws IOException, InterruptedException;

        default <T> T send(HttpRequest request, Network.Reading<T> reading) throws IOException, InterruptedException {
            return send(request, _ -> {}, reading);
        }

        List<WebSearch.Hit> search(String query) throws InterruptedException;
    }

    @FunctionalInterface
    public interface MailGate {
        void send(List<String> to, String subject, String body, List<Mail.Attachment> attachments);
    }

    public interface McpGate {
        /** @param only null for those that the flow has been allowed since they were first listed */
        McpClient.Listing list(McpTarget server, @Nullable List<String> only) throws InterruptedException;

        /** @param secrets by their places in the input */
        JsonNode call(McpTarget server, String tool, JsonNode input, Map<String, HttpValue.Secret> secrets)
                throws InterruptedException;
    }

    @FunctionalInterface
    public interface SandboxGate {
        /**
         * @param folder names the working folder, which is as the last program left it
         * @param lasts by their paths, the files to keep in it
         */
        Program.Outcome run(Program program, int seconds, String folder, Predicate<String> lasts)
                throws InterruptedException;
    }

    /** The text of the files that the caller may read, and that pass a filter. */
    public interface KnowledgeGate {
        Passage.Found search(DataClass files, Filter filter, String question) throws InterruptedException;

        Passage.Whole read(DataClass files, Filter filter, UUID id, int page) throws InterruptedException;
    }

    /** The names in scope as they are at one moment, without their going into the journal. */
    @FunctionalInterface
    public interface Snapshot {
        Values of(Set<String> names);
    }
}
