package dev.sluice.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc.Body;
import dev.sluice.chat.ChatAccess;
import dev.sluice.chat.ChatAccess.ChatCredentials;
import dev.sluice.chat.ChatAccess.OpenedConversation;
import dev.sluice.value.Failure;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/**
 * Fills in a route's parameters, from left to right: the {@link User} whose API key was sent, the {@link Paging}, a chat's
 * {@link ChatCredentials}, the {@link OpenedConversation} that the path names, and the JSON {@link Body}.
 */
@Component
record RouteArguments(ChatAccess chats) implements WebMvcConfigurer, HandlerMethodArgumentResolver {
    private static final Set<Class<?>> TYPES =
            Set.of(User.class, Paging.class, ChatCredentials.class, OpenedConversation.class);

    @Override
    public void addArgumentResolvers(List<HandlerMethodArgumentResolver> resolvers) {
        resolvers.add(this);
    }

    @Override
    public boolean supportsParameter(MethodParameter parameter) {
        return parameter.hasParameterAnnotation(Body.class) || TYPES.contains(parameter.getParameterType());
    }

    @Override
    public Object resolveArgument(
            MethodParameter parameter,
            @Nullable ModelAndViewContainer view,
            NativeWebRequest webRequest,
            @Nullable WebDataBinderFactory binders)
            throws IOException {
        HttpServletRequest request = requireNonNull(webRequest.getNativeRequest(HttpServletRequest.class));
        Class<?> type = parameter.getParameterType();
        if (parameter.hasParameterAnnotation(Body.class)) return JsonBodies.as(type, request);
        if (type == Paging.class) return new Paging(request);
        if (type == ChatCredentials.class) return credentials(request);
        if (type == OpenedConversation.class) return chats.open(conversationId(request), credentials(request));
        // ApiSecurity has put the user there. An open route has none, and fails here if it asks for one.
        return (User)
                requireNonNull(requireNonNull(SecurityContextHolder.getContext().getAuthentication())
                        .getPrincipal());
    }

    private static ChatCredentials credentials(HttpServletRequest request) {
        return new ChatCredentials(requireNonNullElse(request.getHeader("Authorization"), ""), request.getRemoteAddr());
    }

    private static UUID conversationId(HttpServletRequest request) {
        var variables = (Map<?, ?>) request.getAttribute(HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE);
        String id = String.valueOf(variables.get("conversation"));
        try {
            return UUID.fromString(id.trim());
        } catch (IllegalArgumentException _) {
            throw Failure.notFound("conversation", id);
        }
    }
}
