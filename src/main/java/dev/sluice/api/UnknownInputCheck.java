package dev.sluice.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.api.openapi.ApiDescription;
import dev.sluice.api.openapi.Doc;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/**
 * Refuses input that a changing route would otherwise ignore: a query parameter that its {@link Doc} doesn't list, or a body where it takes
 * none. A misspelt {@code rehearse=true} must never start a real run. A reading route refuses only misspellings of its own parameters. Hooks
 * are not checked, as their query is the flow's input.
 */
@Configuration(proxyBeanMethods = false)
class UnknownInputCheck implements WebMvcConfigurer, HandlerInterceptor {
    private static final Set<String> READING = Set.of("GET", "HEAD", "OPTIONS");

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        registry.addInterceptor(this);
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler)
            throws IOException {
        if (!(handler instanceof HandlerMethod route)) return true;
        Doc doc = route.getMethodAnnotation(Doc.class);
        if (doc == null || !doc.listed()) return true;

        List<String> known = ApiDescription.queryParameters(route);
        boolean reads = READING.contains(request.getMethod());
        for (String name : JsonBodies.query(request).propertyNames()) {
            if (!known.contains(name) && (!reads || isMisspelt(name, known)))
                throw Failure.validation("This route has no query parameter %s, so nothing was done. %s"
                        .formatted(Json.quoted(name), Texts.choices(known)));
        }
        if (!reads && ApiDescription.bodyType(route).isEmpty() && doc.body().length == 0) requireNoBody(request, known);
        return true;
    }

    /** A short name is too much like those that clients add to get past a cache, such as t. */
    private static boolean isMisspelt(String name, List<String> known) {
        return known.stream().anyMatch(own -> own.length() > 3 && Texts.isTypoOf(name, own));
    }

    /** An empty object passes, as many clients send one with every POST. */
    private static void requireNoBody(HttpServletRequest request, List<String> known) throws IOException {
        String body = new String(JsonBodies.bytes(request, 1), UTF_8).strip();
        if (body.matches("|null|\\{\\s*}")) return;
        throw Failure.validation("This route takes no body and was sent %s, so nothing was done.%s"
                .formatted(
                        Texts.shorten(body, 60),
                        known.isEmpty() ? "" : " Its query can have: %s.".formatted(String.join(", ", known))));
    }
}
