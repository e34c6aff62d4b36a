/** Makes actions that call web APIs, from a form or from an OpenAPI document. */
@NullMarked
package dev.sluice.catalog.httptool;

import org.jspecify.annotations.NullMarked;
