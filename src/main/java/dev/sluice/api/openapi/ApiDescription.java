package dev.sluice.api.openapi;

import static java.util.Objects.requireNonNull;

import dev.sluice.value.Json;
import dev.sluice.value.Page;
import dev.sluice.value.SchemaName;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shape;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.core.MethodParameter;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;
import tools.jackson.databind.JsonNode;

/** Builds the OpenAPI document of the whole API from its routes. */
public final class ApiDescription {
    private static final Pattern VARIABLE = Pattern.compile("\\{(\\w+)}");

    private ApiDescription() {}

    static JsonNode of(RequestMappingHandlerMapping routes) {
        var document = new OpenApiDocument(
                "Sluice",
                "1",
                "A list is paged by limit and after. Each published flow has a description of its own, with its params and results.");
        routes.getHandlerMethods().entrySet().stream()
                .filter(route -> route.getValue().hasMethodAnnotation(Doc.class))
                .sorted(Comparator.comparing(route ->
                        route.getKey().getPatternValues() + " " + route.getKey().getMethodsCondition()))
                .forEach(route -> describe(route.getKey(), route.getValue(), document));
        return document.json();
    }

    private static void describe(RequestMappingInfo mapping, HandlerMethod handler, OpenApiDocument document) {
        Doc doc = requireNonNull(handler.getMethodAnnotation(Doc.class));
        if (!doc.listed()) return;
        String path = mapping.getPatternValues().iterator().next();
        SchemaName published = handler.getBeanType().getAnnotation(SchemaName.class);
        String group =
                (published == null ? handler.getBeanType().getSimpleName() : published.value()).replace("Routes", "");
        OpenApiDocument.Operation operation = document.add(
                mapping.getMethodsCondition().getMethods().iterator().next().name(),
                path,
                handler.getMethod().getName() + group,
                group,
                doc.value(),
                doc.key());
        VARIABLE.matcher(path)
                .results()
                .forEach(variable ->
                        operation.parameter("path", variable.group(1), true, "", ApiSchemas.typed("string")));
        parameters("query", described(handler), operation);
        if (doc.queried() != void.class)
            Shapes.settings(doc.queried())
                    .forEach(setting -> operation.parameter(
                            "query",
                            setting.key(),
                            false,
                            setting.help(),
                            setting.shape() instanceof Shape.MapOf
                                    ? ApiSchemas.typed("string")
                                    : document.schemas().of(setting.shape())));
        parameters("header", Stream.of(doc.headers()), operation);

        bodyType(handler).ifPresent(type -> operation.takes(document.schemas().taken(type)));
        for (String type : doc.body())
            operation.takes(
                    type,
                    type.startsWith("multipart/")
                            ? ApiSchemas.typed("object")
                                    .set("properties", Json.object().set("file", OpenApiDocument.file()))
                            : OpenApiDocument.file());

        HttpStatus status = Optional.ofNullable(handler.getMethodAnnotation(ResponseStatus.class))
                .map(ResponseStatus::code)
                .orElse(HttpStatus.OK);
        BiConsumer<String, JsonNode> gives = (type, schema) ->
                operation.gives(String.valueOf(status.value()), status.getReasonPhrase(), type, schema);
        java.lang.reflect.Type answer =
                doc.gives() != void.class ? doc.gives() : handler.getMethod().getGenericReturnType();
        gives.accept(
                answer == void.class ? "" : "application/json",
                answer == Page.class
                        ? ApiSchemas.typed("object")
                        : document.schemas().given(answer));
        gives.accept(doc.answer(), ApiSchemas.typed("string"));
        if (doc.streams()) gives.accept("text/event-stream", ApiSchemas.typed("string"));
    }

    /** The type that a route's JSON body is read as, if it takes one. */
    public static Optional<Class<?>> bodyType(HandlerMethod handler) {
        for (MethodParameter parameter : handler.getMethodParameters())
            if (parameter.hasParameterAnnotation(Doc.Body.class)) return Optional.of(parameter.getParameterType());
        Class<?> declared =
                requireNonNull(handler.getMethodAnnotation(Doc.class)).takes();
        return declared == void.class ? Optional.empty() : Optional.of(declared);
    }

    /** The names that a route's query can have. */
    public static List<String> queryParameters(HandlerMethod handler) {
        Class<?> queried =
                requireNonNull(handler.getMethodAnnotation(Doc.class)).queried();
        return Stream.concat(
                        described(handler).map(one -> one.split(": ", 2)[0]),
                        queried == void.class
                                ? Stream.empty()
                                : Shapes.settings(queried).stream().map(Setting::key))
                .toList();
    }

    private static Stream<String> described(HandlerMethod handler) {
        Doc doc = requireNonNull(handler.getMethodAnnotation(Doc.class));
        List<String> all = new ArrayList<>(List.of(doc.query()));
        if (handler.getMethod().getReturnType() == Page.class || doc.gives() == Page.class)
            all.addAll(List.of("limit: At most 1000", "after: The next of an earlier page"));
        if (bodyType(handler).isPresent()) all.add("encoding: The body's, if that is not UTF-8");
        return all.stream();
    }

    private static void parameters(String in, Stream<String> described, OpenApiDocument.Operation operation) {
        described
                .map(one -> one.split(": ", 2))
                .forEach(parts -> operation.parameter(in, parts[0], false, parts[1], ApiSchemas.typed("string")));
    }
}
