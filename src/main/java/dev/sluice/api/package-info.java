/** The HTTP API. Its routes only translate: the rules are in the services, which the screens call too. */
@NullMarked
package dev.sluice.api;

import org.jspecify.annotations.NullMarked;
