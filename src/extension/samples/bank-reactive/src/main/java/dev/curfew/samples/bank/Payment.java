package dev.curfew.samples.bank;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One account pays the amount to each of the others. Accounts may be overdrawn. */
public record Payment(String reference, int from, List<Integer> to, long amount) {
    /** What each account gains, in the order of their ids, which is the order to lock them in. */
    Map<Integer, Long> changes() {
        var changes = new TreeMap<Integer, Long>();
        for (int payee : to) {
            changes.merge(from, -amount, Long::sum);
            changes.merge(payee, amount, Long::sum);
        }
        return changes;
    }
}
