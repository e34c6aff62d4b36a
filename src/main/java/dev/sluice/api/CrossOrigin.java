package dev.sluice.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.chat.Chat;
import dev.sluice.chat.ChatAccess;
import dev.sluice.run.Approvals;
import dev.sluice.server.Cluster;
import dev.sluice.server.Settings;
import dev.sluice.trigger.hook.Hooks;
import dev.sluice.value.Failure;
import dev.sluice.value.ValueType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.cors.CorsUtils;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.util.UriUtils;

/**
 * CORS: lets other sites' pages call chats and hooks as far as their {@code origins} allow, and refuses the rest. These routes accept no
 * cookies, so a page can do only what its own key or token allows.
 */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 5)
public class CrossOrigin extends OncePerRequestFilter {
    private static final List<String> ANY = List.of("*");
    private static final Pattern CHAT = Pattern.compile("/(?:api/v1/chats|agui)/([^/]+).*");
    private static final Pattern CONVERSATION = Pattern.compile("/api/v1/conversations/([^/]+).*");

    private static final Pattern APPROVAL = Pattern.compile("/api/v1/approvals/([^/]+)");

    private final Approvals approvals;
    private final ChatAccess access;
    private final Hooks hooks;
    private final Cluster cluster;
    private final @Nullable String publicUrl;

    CrossOrigin(ChatAccess access, Approvals approvals, Hooks hooks, Cluster cluster, Settings settings) {
        this.approvals = approvals;
        this.access = access;
        this.hooks = hooks;
        this.cluster = cluster;
        publicUrl = settings.publicUrl();
    }

    @Override
    protected boolean shouldNotFilter(HttpServletRequest request) {
        return !isFromAnotherSite(request);
    }

    /** A proxy may hide the real host, so the Sec-Fetch-Site header and the configured public address are checked too. */
    boolean isFromAnotherSite(HttpServletRequest request) {
        String origin = request.getHeader("Origin");
        try {
            return origin != null
                    && !origin.equals(publicUrl)
                    && !"same-origin".equals(request.getHeader("Sec-Fetch-Site"))
                    && CorsUtils.isCorsRequest(request);
        } catch (IllegalArgumentException _) {
            return true;
        }
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        List<String> origins;
        try {
            origins = origins(request);
            if (!origins.isEmpty()) require(origins, request);
        } catch (RuntimeException e) {
            ProblemResponses.send(
                    e instanceof IllegalArgumentException
                            ? new Failure(Failure.MALFORMED, "The path is not valid percent-encoded UTF-8.")
                            : e,
                    response);
            return;
        }
        if (!origins.isEmpty()) {
            response.setHeader("Access-Control-Allow-Origin", request.getHeader("Origin"));
            response.setHeader("Access-Control-Expose-Headers", "Retry-After, " + JsonBodies.RUN_ID);
            response.addHeader("Vary", "Origin");
        }
        if (origins.isEmpty() || !CorsUtils.isPreFlightRequest(request)) {
            chain.doFilter(request, response);
            return;
        }
        response.setHeader("Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE");
        // The wildcard doesn't stand for Authorization.
        response.setHeader("Access-Control-Allow-Headers", "Authorization, *");
        response.setHeader("Access-Control-Max-Age", "600");
        response.setStatus(204);
    }

    /**
     * The origins that may call this route: none if it is not meant for other sites. An unknown chat allows any, so that the page can read the
     * 404.
     */
    private List<String> origins(HttpServletRequest request) {
        // Decoded as the routes will decode it, so that no other spelling of a path avoids this check.
        String path = UriUtils.decode(request.getRequestURI(), UTF_8);
        if (path.startsWith("/hooks/"))
            return hooks.origins(
                    requireNonNullElse(request.getHeader("Access-Control-Request-Method"), request.getMethod()),
                    HookRequests.path(request));
        Matcher chat = CHAT.matcher(path);
        Matcher conversation = CONVERSATION.matcher(path);
        if (chat.matches())
            return access.find(chat.group(1)).map(CrossOrigin::origins).orElse(ANY);
        if (conversation.matches())
            // Spring accepts more spellings of an id than this does. Those get no CORS headers.
            return ValueType.id(conversation.group(1))
                    .map(id -> cluster.isJoined()
                            ? access.chatOf(id).map(CrossOrigin::origins).orElse(ANY)
                            : ANY)
                    .orElse(List.of());
        Matcher approval = APPROVAL.matcher(path);
        if (approval.matches())
            return ValueType.id(approval.group(1))
                    .filter(_ -> cluster.isJoined())
                    .flatMap(approvals::conversationOf)
                    .flatMap(access::chatOf)
                    .map(CrossOrigin::origins)
                    .orElse(List.of());
        return path.startsWith("/v1/") || path.startsWith("/embed/") ? ANY : List.of();
    }

    private static List<String> origins(Chat chat) {
        return chat.trigger().origins().isEmpty() ? ANY : chat.trigger().origins();
    }

    /** For a route that learns its chat only from the body. */
    public void require(Chat chat, HttpServletRequest request) {
        if (isFromAnotherSite(request)) require(origins(chat), request);
    }

    private static void require(List<String> origins, HttpServletRequest request) {
        if (new CorsConfiguration().setAllowedOriginPatterns(origins).checkOrigin(request.getHeader("Origin")) == null)
            throw Failure.permission("This site is not among the origins that may use it.");
    }
}
