package com.example.issues;

import dev.sluice.access.SecretRef;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.effect.WebRequest;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import tools.jackson.databind.JsonNode;

/** The settings that the node, the tool and the trigger share. None takes a binding, so no caller can choose where the token goes. */
record Repository(
        @Help("Such as acme/shop.") String name,

        @Help("The secret that holds a token which may read and write its issues.")
        SecretRef token,

        @Help("Change it for GitHub Enterprise Server.") @Default("https://api.github.com")
        String server)
        implements Checked {

    @Override
    public void check(Check check) {
        if (!name.matches("[\\w-]+/[\\w.-]+")) check.problem(this, "name", "Write it as owner/repository.");
    }

    WebRequest get(String path) {
        return signed(WebRequest.get(url(path)));
    }

    WebRequest post(String path, JsonNode body) {
        return signed(WebRequest.post(url(path), body));
    }

    private String url(String path) {
        return server + "/repos/" + name + path;
    }

    /** Sluice puts in the secret's value as the request goes out. The plug-in never sees it. */
    private WebRequest signed(WebRequest request) {
        return request.header("Authorization", "Bearer ", token).header("Accept", "application/vnd.github+json");
    }
}
