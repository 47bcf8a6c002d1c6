package dev.curfew.internal.scope;

import java.util.AbstractMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;

/**
 * The locals of a Vert.x context, with one of them replaced. It is no copy, since what exempt work leaves there, such as
 * a Hibernate session that it has opened, must be found and closed by the request.
 */
final class OverlayMap extends AbstractMap<Object, Object> implements ConcurrentMap<Object, Object> {
    private final ConcurrentMap<Object, Object> base;
    private final Object ownKey;
    private final @Nullable Object ownValue;

    OverlayMap(ConcurrentMap<Object, Object> base, Object ownKey, @Nullable Object ownValue) {
        // Work that starts the next, and so on for ever, must not build a chain.
        this.base = base instanceof OverlayMap over && over.ownKey.equals(ownKey) ? over.base : base;
        this.ownKey = ownKey;
        this.ownValue = ownValue;
    }

    @Override
    public @Nullable Object get(Object key) {
        return ownKey.equals(key) ? ownValue : base.get(key);
    }

    @Override
    public boolean containsKey(Object key) {
        return get(key) != null;
    }

    @Override
    public Set<Entry<Object, Object>> entrySet() {
        Map<Object, Object> all = new HashMap<>(base);
        all.compute(ownKey, (key, hidden) -> ownValue);
        return all.entrySet();
    }

    @Override
    public @Nullable Object put(Object key, Object value) {
        return base.put(key, value);
    }

    @Override
    public @Nullable Object putIfAbsent(Object key, Object value) {
        return base.putIfAbsent(key, value);
    }

    @Override
    public @Nullable Object remove(Object key) {
        return base.remove(key);
    }

    @Override
    public boolean remove(Object key, Object value) {
        return base.remove(key, value);
    }

    @Override
    public @Nullable Object replace(Object key, Object value) {
        return base.replace(key, value);
    }

    @Override
    public boolean replace(Object key, Object before, Object after) {
        return base.replace(key, before, after);
    }
}
