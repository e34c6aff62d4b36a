/** The tools that read, write and draw files. */
@NullMarked
package dev.sluice.nodes.agent.tool.file;

import org.jspecify.annotations.NullMarked;
