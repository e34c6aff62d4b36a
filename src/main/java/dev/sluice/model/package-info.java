/** Calls models: chat replies with retries, embeddings, images and transcription, and counts their usage. */
@NullMarked
package dev.sluice.model;

import org.jspecify.annotations.NullMarked;
