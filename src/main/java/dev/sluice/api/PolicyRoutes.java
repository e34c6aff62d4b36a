package dev.sluice.api;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.policy.Allowance;
import dev.sluice.policy.Allowances;
import dev.sluice.policy.Policy;
import dev.sluice.policy.Rules;
import dev.sluice.policy.Spending;
import dev.sluice.value.Page;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.UUID;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Rules, allowances, what has been used, and the audit log. */
@RestController
@RequestMapping("/api/v1")
class PolicyRoutes {
    private final Rules rules;
    private final Allowances allowances;
    private final Spending spending;
    private final Audit audit;

    PolicyRoutes(Policy policy, Audit audit) {
        rules = policy.rules();
        allowances = policy.allowances();
        spending = policy.spending();
        this.audit = audit;
    }

    @Doc("The installation's rules, and those that agents have proposed")
    @GetMapping("/rules")
    Page<Rules.Listed> rules(@AuthenticationPrincipal User caller, HttpServletRequest request) {
        return Paging.slice(rules.list(caller), request);
    }

    @Doc(value = "Adds a rule", takes = Rules.NewRule.class)
    @PostMapping("/rules")
    @ResponseStatus(HttpStatus.CREATED)
    Rules.Listed addRule(@AuthenticationPrincipal User caller, HttpServletRequest request) throws IOException {
        return rules.add(caller, JsonBodies.as(Rules.NewRule.class, request));
    }

    @Doc(value = "Replaces a rule", takes = Rules.NewRule.class)
    @PutMapping("/rules/{rule}")
    Rules.Listed replaceRule(@AuthenticationPrincipal User caller, @PathVariable UUID rule, HttpServletRequest request)
            throws IOException {
        return rules.replace(caller, rule, JsonBodies.as(Rules.NewRule.class, request));
    }

    @Doc("Puts a proposed rule in force")
    @PostMapping("/rules/{rule}/accept")
    Rules.Listed acceptRule(@AuthenticationPrincipal User caller, @PathVariable UUID rule) {
        return rules.accept(caller, rule);
    }

    @Doc("Deletes a rule, or rejects a proposed one")
    @DeleteMapping("/rules/{rule}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void deleteRule(@AuthenticationPrincipal User caller, @PathVariable UUID rule) {
        rules.delete(caller, rule);
    }

    @Doc("Which models, and how much of them, roles, users and flows may use")
    @GetMapping("/allowances")
    Page<Allowances.Listed> allowances(@AuthenticationPrincipal User caller, HttpServletRequest request) {
        return Paging.slice(allowances.list(caller), request);
    }

    @Doc(value = "Sets the allowance of a role, a user or a flow", takes = Allowance.class)
    @PutMapping("/allowances/{of}/{name}")
    Allowances.Listed putAllowance(
            @AuthenticationPrincipal User caller,
            @PathVariable String of,
            @PathVariable String name,
            HttpServletRequest request)
            throws IOException {
        return allowances.put(caller, Allowance.Of.parse(of), name, JsonBodies.as(Allowance.class, request));
    }

    @Doc("Deletes an allowance")
    @DeleteMapping("/allowances/{of}/{name}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void deleteAllowance(@AuthenticationPrincipal User caller, @PathVariable String of, @PathVariable String name) {
        allowances.delete(caller, Allowance.Of.parse(of), name);
    }

    @Doc(
            value = "What models have used in a month, by user, flow and model",
            query = "month: Such as 2027-03. Left out, this one")
    @GetMapping("/usage")
    Spending.Report usage(@AuthenticationPrincipal User caller, HttpServletRequest request) {
        return spending.report(caller, Spending.month(JsonBodies.word("month", request)));
    }

    @Doc(
            value = "The audit log, the newest first",
            query = {
                "action: One, or what several start with, such as secret",
                "search: Part of the user, the subject or the detail"
            })
    @GetMapping("/audit")
    Page<Audit.Entry> audit(@AuthenticationPrincipal User caller, HttpServletRequest request) {
        Paging paging = Paging.of(request);
        return audit.list(
                caller,
                JsonBodies.word("action", request),
                JsonBodies.word("search", request),
                paging.after(),
                paging.limit());
    }
}
