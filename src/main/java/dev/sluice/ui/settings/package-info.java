/** The screens for models, secrets, users and one's own account. */
@NullMarked
package dev.sluice.ui.settings;

import org.jspecify.annotations.NullMarked;
