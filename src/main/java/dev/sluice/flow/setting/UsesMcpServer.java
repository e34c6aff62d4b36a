package dev.sluice.flow.setting;

import dev.sluice.connect.McpTarget;
import dev.sluice.flow.Frame;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Inline;
import dev.sluice.value.shape.Name;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A node or tool on one MCP server, which it has either the address or the name of. */
public interface UsesMcpServer extends UsesMcp, Checked {
    String NAME_HELP = "A server that an admin has connected. With a url, any name.";
    String URL_HELP = "For a server that is not connected: its streamable HTTP endpoint.";
    String HEADERS_HELP = "Sent to the url. A secret is { \"secret\": \"NAME\", \"prefix\": \"Bearer \" }.";

    McpName name();

    @Nullable
    String url();

    HttpFields headers();

    @Override
    default List<String> connected() {
        return url() == null ? List.of(name().name()) : List.of();
    }

    default McpTarget target(Frame frame) {
        return target(
                url() == null
                        ? List.of()
                        : List.of(frame.step(
                                "headers",
                                HttpFields.Field[].class,
                                scope -> headers().resolve(scope, false).toArray(HttpFields.Field[]::new))));
    }

    default McpTarget target(List<HttpFields.Field> fields) {
        String url = url();
        if (url == null) return new McpTarget.Connected(name().name(), account().name());
        return new McpTarget.ByUrl(
                name().name(),
                HttpRequest.url(url),
                fields.stream().collect(Collectors.toMap(HttpFields.Field::name, HttpFields.Field::toHttpValue)));
    }

    @Override
    default void check(Check check) {
        String url = url();
        if (url != null) check.catching(this, "url", () -> HttpRequest.url(url));
        else if (!headers().json().template().equals(Json.object()))
            check.problem(headers(), "Headers go only to a url. A connected server has its own credentials.");
    }

    /** An MCP server: one that an admin has connected or, beside a url, any name for it. */
    @Inline
    record McpName(@Name String name) {}
}
