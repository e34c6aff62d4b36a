/** Makes actions that call web APIs, from a form or from an OpenAPI document. */
@NullMarked
package dev.sluice.catalog.web;

import org.jspecify.annotations.NullMarked;
