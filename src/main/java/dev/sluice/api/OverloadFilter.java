package dev.sluice.api;

import dev.sluice.monitor.Metrics;
import dev.sluice.server.Cluster;
import dev.sluice.server.ConnectionPool;
import dev.sluice.server.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.MemoryAccount;
import dev.sluice.value.memory.MemoryBudget;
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

/** Gives each request its account of memory. It refuses API requests at once while there is none, or the database is unreachable or overloaded. */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 10)
class OverloadFilter extends OncePerRequestFilter {
    private static final List<String> API =
            List.of("/api/", "/hooks/", "/forms/", "/callbacks/", "/v1/", "/agui/", "/mcp");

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
        MemoryAccount memory;
        try {
            memory = isApi ? admit() : MemoryBudget.HEAP.forScreen();
        } catch (Failure refused) {
            ProblemResponses.send(refused, response);
            metrics.answered(response.getStatus());
            return;
        }
        try (memory;
                var _ = memory.enter()) {
            chain.doFilter(request, response);
        }
        if (isApi) metrics.answered(response.getStatus());
    }

    private MemoryAccount admit() {
        if (!cluster.isJoined()) throw database.unavailable();
        if (database.pool().isBehind()) throw ConnectionPool.behind();
        return MemoryBudget.HEAP.forRequest();
    }
}
