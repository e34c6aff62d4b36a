package dev.sluice.nodes.web;

import static java.util.stream.Collectors.joining;

import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Scope;
import dev.sluice.flow.setting.HttpFields;
import dev.sluice.flow.setting.SecretFinder;
import dev.sluice.outbound.BodySecret;
import dev.sluice.outbound.HttpResponse;
import dev.sluice.outbound.HttpValue;
import dev.sluice.outbound.SecretMarkers;
import dev.sluice.script.Template;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.shape.Binding;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.web.util.HtmlUtils;
import tools.jackson.databind.JsonNode;

/** The body of a request or an answer, as text of a media type. */
record HttpBody(String type, String text, List<BodySecret> secrets) {
    private static final String FORM = "application/x-www-form-urlencoded";
    private static final String TEXT = "text/plain; charset=utf-8";
    private static final Pattern BOUNDARY = Pattern.compile("(?i)boundary=\"?([^\";]+)");
    private static final Pattern QUOTE = Pattern.compile("\\\\.|(\")", Pattern.DOTALL);

    /**
     * A body that is not written yet. This is a stored format.
     *
     * @param type the Content-Type that the builder set, or empty
     * @param secrets by their places in the value
     */
    record Value(String type, JsonNode value, Map<String, HttpValue.Secret> secrets) {
        static Value of(Binding<JsonNode> body, String type, Scope scope) {
            JsonNode value = scope.resolve(body);
            return new Value(type, value, new SecretFinder(body, false).resolve(value, scope));
        }
    }

    /** Without its parameters, in lower case. */
    static String media(String type) {
        return type.split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
    }

    /** @param given the Content-Type that the builder set, or empty */
    static Optional<HttpBody> of(Binding<JsonNode> body, String given, Scope scope) {
        if (!Binding.isBound(body.template()) || Template.of(body.toString()).isOneBinding())
            return of(Value.of(body, given, scope), scope.format());
        String media = media(given);
        boolean parts = media.startsWith("multipart/") && scope.format() != RunFormat.V1;
        return Optional.of(new HttpBody(
                given.isEmpty() ? TEXT : given,
                scope.splice(body, (before, value) -> {
                    if (media.equals(FORM)) return UrlTemplate.encoded(Json.spliced(value));
                    if (parts && Json.spliced(value).contains("--" + boundary(given)))
                        throw Failure.validation(
                                "A value in the body has its boundary in it, and would begin a part of its own. Give the body as an object.");
                    if (media.endsWith("json")) return inJson(before, value);
                    return media.endsWith("xml") || media.endsWith("html")
                            ? HtmlUtils.htmlEscape(Json.spliced(value), "UTF-8")
                            : Json.spliced(value);
                }),
                List.of()));
    }

    static Optional<HttpBody> of(Value body, RunFormat format) {
        String given = body.type();
        JsonNode value = body.value();
        if (value.isNull()) return Optional.empty();
        String media = media(given);
        boolean form = media.equals(FORM);
        boolean parts = media.startsWith("multipart/") && format != RunFormat.V1;
        boolean isFile = parts
                ? value.valueStream().anyMatch(field -> field.has("base64") && field.has("mimeType"))
                : value.isObject() && HttpResponse.isBinary(media);
        if (isFile && format != RunFormat.V1)
            throw Failure.validation(
                    "A body can be only text, JSON or a form's text fields. To send a file, put it in a data source and name that in files.");
        if (parts && value.isString()) boundary(given);
        if ((form || parts) && !value.isObject() && !value.isString())
            throw Failure.validation("The body of a form must be an object, not %s.".formatted(Json.quoted(value)));
        var markers = new SecretMarkers();
        JsonNode marked = markers.mark(value, body.secrets());
        if (marked.isString())
            return of(given.isEmpty() ? TEXT : given, markers.locate(marked.stringValue(), BodySecret.Encoding.NONE));
        if (parts) {
            // It is the same in a replay, and can't be in the values that it is made from.
            String boundary = Texts.head(Bytes.of(Json.bytes(value)).sha256(), 40);
            return of(
                    media + "; boundary=" + boundary,
                    markers.locate(parts(marked, boundary) + "--" + boundary + "--\r\n", BodySecret.Encoding.NONE));
        }
        if (!form)
            return of(
                    given.isEmpty() ? "application/json" : given,
                    markers.locate(Json.text(marked), BodySecret.Encoding.JSON));
        return of(
                given,
                markers.locate(
                        fields(marked)
                                .map(field -> UrlTemplate.encoded(field.getKey()) + "="
                                        + UrlTemplate.encoded(field.getValue()))
                                .collect(joining("&")),
                        BodySecret.Encoding.FORM));
    }

    /** The parts that go before files: a form's fields or, as Google's uploads take it, the whole value as JSON. */
    static HttpBody beforeFiles(Value body, String boundary) {
        if (!body.value().isObject() && !body.value().isNull())
            throw Failure.validation(
                    "Beside files, a body must be an object, not %s.".formatted(Json.quoted(body.value())));
        String media = body.type().isEmpty() ? "multipart/form-data" : media(body.type());
        var markers = new SecretMarkers();
        JsonNode marked = markers.mark(body.value(), body.secrets());
        SecretMarkers.Located parts = media.equals("multipart/related") && marked.isObject()
                ? markers.locate(
                        "--" + boundary + "\r\nContent-Type: application/json; charset=UTF-8\r\n\r\n"
                                + Json.text(marked) + "\r\n",
                        BodySecret.Encoding.JSON)
                : markers.locate(parts(marked, boundary), BodySecret.Encoding.NONE);
        return new HttpBody(media + "; boundary=" + boundary, parts.text(), parts.secrets());
    }

    private static Optional<HttpBody> of(String type, SecretMarkers.Located body) {
        return Optional.of(new HttpBody(type, body.text(), body.secrets()));
    }

    /** As text and with no length, since secrets are put in later. */
    private static String parts(JsonNode form, String boundary) {
        return fields(form)
                .map(field -> "--" + boundary + "\r\nContent-Disposition: form-data; name=" + quoted(field.getKey())
                        + "\r\nContent-Type: text/plain; charset=UTF-8\r\n\r\n" + field.getValue() + "\r\n")
                .collect(joining());
    }

    /** A part's name, as a browser escapes it. */
    static String quoted(String name) {
        return "\"" + name.replace("\"", "%22").replace("\r", "%0D").replace("\n", "%0A") + "\"";
    }

    /** That of a multipart body which the builder has written out as text. */
    private static String boundary(String type) {
        Matcher named = BOUNDARY.matcher(type);
        if (named.find()) return named.group(1);
        throw Failure.validation(
                "A multipart body that is text needs its boundary in the Content-Type. Give the body as an object, and each field becomes a part.");
    }

    private static Stream<Map.Entry<String, String>> fields(JsonNode form) {
        return form.propertyStream().flatMap(field -> inForm(field.getKey(), field.getValue(), true));
    }

    /** A plain list at the top repeats its name. What is nested is named in brackets, as in address[city]. */
    private static Stream<Map.Entry<String, String>> inForm(String name, JsonNode value, boolean isTop) {
        if (value.isObject())
            return value.propertyStream()
                    .flatMap(field -> inForm("%s[%s]".formatted(name, field.getKey()), field.getValue(), false));
        if (value.isArray() && !(isTop && value.valueStream().allMatch(JsonNode::isValueNode)))
            return IntStream.range(0, value.size())
                    .boxed()
                    .flatMap(i -> inForm("%s[%d]".formatted(name, i), value.get(i), false));
        return HttpFields.texts(value).map(text -> Map.entry(name, text));
    }

    /** Between quotes a value is escaped text, and elsewhere it is a JSON value. */
    private static String inJson(String before, JsonNode value) {
        if (QUOTE.matcher(before)
                                .results()
                                .filter(match -> match.group(1) != null)
                                .count()
                        % 2
                == 0) return Json.text(value);
        String quoted = Json.text(Json.spliced(value));
        return quoted.substring(1, quoted.length() - 1);
    }
}
