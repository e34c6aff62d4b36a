package dev.sluice.api;

import dev.sluice.monitor.Metrics;
import dev.sluice.server.Cluster;
import dev.sluice.server.ConnectionPool;
import dev.sluice.server.Database;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;

/** Refuses API requests at once while the database is unreachable or overloaded, so that they don't wait and time out. */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 10)
class OverloadFilter extends OncePerRequestFilter {
    private static final List<String> API = List.of("/api/", "/hooks/", "/v1/", "/agui/", "/mcp/");

    private final Database database;
    private final Cluster cluster;
    private final Metrics metrics;

    OverloadFilter(Database database, Cluster cluster, Metrics metrics) {
        this.database = database;
        this.cluster = cluster;
        this.metrics = metrics;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        // The servlet path is decoded, as the routes will read it.
        boolean isApi = API.stream().anyMatch(request.getServletPath()::startsWith);
        try {
            if (isApi && !cluster.isJoined()) ProblemResponses.send(Database.outOfReach(), response);
            else if (isApi && database.pool().isBehind()) ProblemResponses.send(ConnectionPool.behind(), response);
            else chain.doFilter(request, response);
        } finally {
            JsonBodies.MemoryLimit.release(request);
        }
        if (isApi) metrics.answered(response.getStatus());
    }
}
