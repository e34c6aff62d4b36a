package dev.sluice.api;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.api.openapi.Doc.Body;
import dev.sluice.policy.Allowance;
import dev.sluice.policy.Allowances;
import dev.sluice.policy.Rules;
import dev.sluice.policy.Spending;
import dev.sluice.value.Page;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.UUID;
import org.springframework.http.HttpStatus;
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
record PolicyRoutes(Rules rules, Allowances allowances, Spending spending, Audit audit) {
    @Doc("The installation's rules, and those that agents have proposed")
    @GetMapping("/rules")
    Page<Rules.Listed> rules(User caller, Paging paging) {
        return paging.slice(rules.list(caller));
    }

    @Doc("Adds a rule")
    @PostMapping("/rules")
    @ResponseStatus(HttpStatus.CREATED)
    Rules.Listed addRule(User caller, @Body Rules.NewRule given) {
        return rules.add(caller, given);
    }

    @Doc("Replaces a rule")
    @PutMapping("/rules/{rule}")
    Rules.Listed replaceRule(User caller, @PathVariable UUID rule, @Body Rules.NewRule given) {
        return rules.replace(caller, rule, given);
    }

    @Doc("Puts a proposed rule in force")
    @PostMapping("/rules/{rule}/accept")
    Rules.Listed acceptRule(User caller, @PathVariable UUID rule) {
        return rules.accept(caller, rule);
    }

    @Doc("Deletes a rule, or rejects a proposed one")
    @DeleteMapping("/rules/{rule}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void deleteRule(User caller, @PathVariable UUID rule) {
        rules.delete(caller, rule);
    }

    @Doc("Which models, and how much of them, roles, users and flows may use")
    @GetMapping("/allowances")
    Page<Allowances.Listed> allowances(User caller, Paging paging) {
        return paging.slice(allowances.list(caller));
    }

    @Doc(value = "Sets the allowance of a role, a user or a flow", takes = Allowance.class)
    @PutMapping("/allowances/{of}/{name}")
    Allowances.Listed putAllowance(
            User caller, @PathVariable String of, @PathVariable String name, HttpServletRequest request)
            throws IOException {
        return allowances.put(caller, Allowance.Of.parse(of), name, JsonBodies.as(Allowance.class, request));
    }

    @Doc("Deletes an allowance")
    @DeleteMapping("/allowances/{of}/{name}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void deleteAllowance(User caller, @PathVariable String of, @PathVariable String name) {
        allowances.delete(caller, Allowance.Of.parse(of), name);
    }

    @Doc(
            value = "What models have used in a month, by user, flow and model",
            query = "month: Such as 2027-03. Left out, this one")
    @GetMapping("/usage")
    Spending.Report usage(User caller, HttpServletRequest request) {
        return spending.report(caller, Spending.month(JsonBodies.word("month", request)));
    }

    @Doc(
            value = "The audit log, the newest first",
            query = {
                "action: One, or what several start with, such as secret",
                "search: Part of the user, the subject or the detail"
            })
    @GetMapping("/audit")
    Page<Audit.Entry> audit(User caller, Paging paging, HttpServletRequest request) {
        return audit.list(
                caller,
                JsonBodies.word("action", request),
                JsonBodies.word("search", request),
                paging.after(),
                paging.limit());
    }
}
