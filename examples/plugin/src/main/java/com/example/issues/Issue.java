package com.example.issues;

import tools.jackson.databind.JsonNode;

/** The part of GitHub's answer that flows need. An effect's answer goes into the run's journal, so it is kept small. */
record Issue(int number, String title, String body, String state, String url) {
    static Issue of(JsonNode json) {
        return new Issue(
                json.path("number").intValue(),
                json.path("title").stringValue(""),
                json.path("body").isString() ? json.path("body").stringValue() : "",
                json.path("state").stringValue(""),
                json.path("html_url").stringValue(""));
    }
}
