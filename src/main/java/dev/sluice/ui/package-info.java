/** The screens. Like the API, they only translate: the rules are in the services. */
@NullMarked
package dev.sluice.ui;

import org.jspecify.annotations.NullMarked;
