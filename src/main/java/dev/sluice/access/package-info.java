/** Authentication and access: users, roles, API keys, passwords and sign-ins, secrets, and the audit log. */
@NullMarked
package dev.sluice.access;

import org.jspecify.annotations.NullMarked;
