/** The API's description of itself, and of each published flow. */
@NullMarked
package dev.sluice.api.openapi;

import org.jspecify.annotations.NullMarked;
