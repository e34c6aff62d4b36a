/** Generates the OpenAPI documents: one for the API, and one for each published flow. */
@NullMarked
package dev.sluice.api.openapi;

import org.jspecify.annotations.NullMarked;
