/** The providers' protocols: for each, how a request is written and how a reply is read. */
@NullMarked
package dev.sluice.model.protocol;

import org.jspecify.annotations.NullMarked;
