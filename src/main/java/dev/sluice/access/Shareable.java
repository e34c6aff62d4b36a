package dev.sluice.access;

import java.util.List;
import java.util.UUID;

/** A flow or a class: something that its owners share with roles. Its creator is the first of them. */
public interface Shareable {
    List<UUID> owners();

    List<String> editors();

    List<String> viewers();

    default boolean isOwnedBy(User user) {
        return owners().contains(user.id());
    }

    default boolean isEditedBy(User user) {
        return user.mayAct() && (isOwnedBy(user) || user.hasAny(editors()));
    }

    default boolean isOpenTo(User user) {
        return isOwnedBy(user) || user.hasAny(editors()) || user.hasAny(viewers());
    }
}
