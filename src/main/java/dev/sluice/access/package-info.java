/** Who is calling: users, their roles, keys and passwords, and the secrets that Sluice keeps. */
@NullMarked
package dev.sluice.access;

import org.jspecify.annotations.NullMarked;
