/** The gate to the network. It alone opens connections, knows the address policy, and puts secrets into requests. */
@NullMarked
package dev.sluice.outbound;

import org.jspecify.annotations.NullMarked;
