package dev.sluice.ui.kit;

import tools.jackson.databind.JsonNode;

/** A part of a dialog that edits one JSON object, with any number of controls. */
public interface DocumentField {
    JsonNode document();

    void setDocument(JsonNode document);
}
