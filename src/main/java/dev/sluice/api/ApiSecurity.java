package dev.sluice.api;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.ApiKeys;
import dev.sluice.access.User;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.access.intercept.AuthorizationFilter;
import org.springframework.security.web.firewall.FirewalledRequest;
import org.springframework.security.web.firewall.HttpFirewall;
import org.springframework.security.web.firewall.StrictHttpFirewall;
import org.springframework.security.web.header.writers.ReferrerPolicyHeaderWriter;

/**
 * Everything under /api needs an API key, even a path with no route, except the open routes, which authenticate for themselves. Cookies are
 * never accepted, so there is no CSRF to guard against.
 */
@Configuration(proxyBeanMethods = false)
class ApiSecurity {
    @Bean
    @Order(3)
    SecurityFilterChain api(HttpSecurity http, ApiKeys keys) {
        return stateless(http.securityMatcher("/api/**", "/mcp/**", "/actuator/prometheus"))
                .addFilterBefore(byKey(keys), AuthorizationFilter.class)
                // An MCP response is finished on another thread, after its request has been authenticated.
                .authorizeHttpRequests(requests -> requests.dispatcherTypeMatchers(jakarta.servlet.DispatcherType.ASYNC)
                        .permitAll()
                        .anyRequest()
                        .authenticated())
                .build();
    }

    /** The open routes. Their triggers' settings decide who may call them. */
    @Bean
    @Order(2)
    SecurityFilterChain open(HttpSecurity http) {
        return stateless(http.securityMatcher(
                        "/hooks/**",
                        "/api/v1/chats/**",
                        "/api/v1/conversations/*/**",
                        "/api/v1/channels/*-*-*-*-*/events",
                        "/api/v1/shared/*",
                        "/api/v1/approvals/**",
                        "/v1/**",
                        "/agui/**",
                        "/embed/**",
                        "/api/v1/openapi.json",
                        "/api/v1/bundle.schema.json",
                        "/api/v1/flows/*/openapi.json",
                        "/actuator/health"))
                .build();
    }

    /** The page of a shared conversation, which is no Vaadin screen. It runs the chat widget, and may load nothing from other sites. */
    @Bean
    @Order(1)
    SecurityFilterChain sharedPage(HttpSecurity http) {
        return stateless(http.securityMatcher("/shared/*"))
                .headers(headers -> headers.contentSecurityPolicy(
                                policy -> policy.policyDirectives("default-src 'self'; style-src 'unsafe-inline'"))
                        .referrerPolicy(
                                referrer -> referrer.policy(ReferrerPolicyHeaderWriter.ReferrerPolicy.NO_REFERRER)))
                .build();
    }

    /**
     * Forms and callbacks. A page sets its own policy, which also says who may frame it, and a download keeps the sandbox. Their addresses can hold
     * secrets, so no other site gets one as a referrer.
     */
    @Bean
    @Order(0)
    SecurityFilterChain formPages(HttpSecurity http) {
        return stateless(http.securityMatcher("/forms/**", "/callbacks/*"))
                .headers(headers -> headers.frameOptions(frames -> frames.disable())
                        .referrerPolicy(
                                referrer -> referrer.policy(ReferrerPolicyHeaderWriter.ReferrerPolicy.SAME_ORIGIN)))
                .build();
    }

    /** A param in a hook's path may hold any character. Those paths are split before they are decoded, so none can mislead. */
    @Bean
    HttpFirewall firewall() {
        var lenient = new StrictHttpFirewall();
        lenient.setAllowUrlEncodedSlash(true);
        lenient.setAllowUrlEncodedDoubleSlash(true);
        lenient.setAllowUrlEncodedPercent(true);
        lenient.setAllowUrlEncodedPeriod(true);
        lenient.setAllowSemicolon(true);
        lenient.setAllowedHeaderValues(_ -> true);
        return new StrictHttpFirewall() {
            @Override
            public FirewalledRequest getFirewalledRequest(HttpServletRequest request) {
                return request.getRequestURI().startsWith("/hooks/")
                        ? lenient.getFirewalledRequest(request)
                        : super.getFirewalledRequest(request);
            }
        };
    }

    private static HttpSecurity stateless(HttpSecurity http) {
        return http.csrf(AbstractHttpConfigurer::disable)
                // Files and flows' answers share an origin with the screens, and must never run as a page there.
                .headers(headers -> headers.contentSecurityPolicy(policy -> policy.policyDirectives("sandbox")))
                .logout(AbstractHttpConfigurer::disable)
                .requestCache(AbstractHttpConfigurer::disable)
                .sessionManagement(sessions -> sessions.sessionCreationPolicy(SessionCreationPolicy.STATELESS));
    }

    private static jakarta.servlet.Filter byKey(ApiKeys keys) {
        return (request, response, chain) -> {
            try {
                User caller =
                        keys.caller(requireNonNullElse(((HttpServletRequest) request).getHeader("Authorization"), ""));
                SecurityContextHolder.getContext()
                        .setAuthentication(UsernamePasswordAuthenticationToken.authenticated(caller, null, List.of()));
            } catch (RuntimeException e) {
                ProblemResponses.send(e, (HttpServletResponse) response);
                return;
            }
            chain.doFilter(request, response);
        };
    }
}
