/** All outgoing HTTP requests and mail. Only this package opens connections, checks addresses and puts secrets into requests. */
@NullMarked
package dev.sluice.outbound;

import org.jspecify.annotations.NullMarked;
