package dev.sluice.flow.setting;

import dev.sluice.connect.McpTarget;
import dev.sluice.flow.Frame;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.script.Env;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Inline;
import dev.sluice.value.shape.Name;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A node or tool on one MCP server, which it has either the address or the name of. */
public interface UsesMcpServer extends UsesMcp, Checked {
    String NAME_HELP = "A server that an admin has connected, or another installation. With a url, any name.";
    String URL_HELP =
            "For a server that is not connected: its streamable HTTP endpoint. It can have {{ $env.NAME }} in it.";
    String HEADERS_HELP = "Sent to the url. A secret is { \"secret\": \"NAME\", \"prefix\": \"Bearer \" }.";

    McpName name();

    @Nullable
    Binding<String> url();

    HttpFields headers();

    @Override
    default List<String> connected() {
        return url() == null ? List.of(name().name()) : List.of();
    }

    default McpTarget target(Frame frame) {
        Binding<String> url = url();
        if (url == null) return target(List.of(), Env.NONE);
        List<HttpFields.Field> fields = List.of(frame.step(
                "headers",
                HttpFields.Field[].class,
                scope -> headers().resolve(scope, false).toArray(HttpFields.Field[]::new)));
        return at(
                Binding.isBound(url.template())
                        ? frame.step("url", String.class, scope -> scope.resolve(url))
                        : url.toString(),
                fields);
    }

    /** Outside a run. */
    default McpTarget target(List<HttpFields.Field> fields, Env env) {
        Binding<String> url = url();
        return url == null
                ? new McpTarget.Connected(name().name(), account().name())
                : at(env.fill(url.toString()), fields);
    }

    private McpTarget at(String url, List<HttpFields.Field> fields) {
        return new McpTarget.ByUrl(
                name().name(),
                HttpRequest.url(url),
                fields.stream().collect(Collectors.toMap(HttpFields.Field::name, HttpFields.Field::toHttpValue)));
    }

    private void checkUrl(Binding<String> url, Check check) {
        Env env = check.context().catalog().env();
        // The server gets the flow's secrets and tells the agent what to do, so no run may choose it.
        if (!Env.isFixed(url.toString()))
            check.problem(url, "The only bindings that work here are values such as {{ $env.NAME }}.");
        else if (!Binding.isBound(url.template())) HttpRequest.url(url.toString());
        else if (Env.namesIn(url.template()).allMatch(env.names()::contains))
            check.foreseeing(url, () -> HttpRequest.url(env.fill(url.toString())));
    }

    @Override
    default void check(Check check) {
        Binding<String> url = url();
        if (url != null) check.catching(this, "url", () -> checkUrl(url, check));
        else if (!headers().json().template().equals(Json.object()))
            check.problem(headers(), "Headers go only to a url. A connected server has its own credentials.");
    }

    /** An MCP server: one that an admin has connected or, beside a url, any name for it. */
    @Inline
    record McpName(@Name String name) {}
}
