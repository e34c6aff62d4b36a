package dev.sluice.access;

import java.util.List;
import java.util.UUID;

/** A flow or a class: something that its creator shares with roles. */
public interface Shared {
    UUID creator();

    List<String> editors();

    List<String> viewers();

    default boolean isEditedBy(User user) {
        return !user.onlyViews() && (user.id().equals(creator()) || user.hasAny(editors()));
    }

    default boolean isOpenTo(User user) {
        return user.id().equals(creator()) || user.hasAny(editors()) || user.hasAny(viewers());
    }
}
