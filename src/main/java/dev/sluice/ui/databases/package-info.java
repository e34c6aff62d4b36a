/** The tables of a connected database, and the classes that are made of them. */
@NullMarked
package dev.sluice.ui.databases;

import org.jspecify.annotations.NullMarked;
