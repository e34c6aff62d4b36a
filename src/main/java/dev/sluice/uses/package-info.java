/** Finds what uses an account, a secret, a server or a model, for whoever is about to remove it. */
@NullMarked
package dev.sluice.uses;

import org.jspecify.annotations.NullMarked;
