/** Published HTTP endpoints: which one a request is for, who is calling, and what they give. */
@NullMarked
package dev.sluice.trigger.hook;

import org.jspecify.annotations.NullMarked;
