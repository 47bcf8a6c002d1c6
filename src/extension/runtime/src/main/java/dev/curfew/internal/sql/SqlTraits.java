package dev.curfew.internal.sql;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** What the text of a command says about its transaction and its session. It may hold several statements. */
public final class SqlTraits {
    private enum Trait {
        CONTROLS_TRANSACTION,
        COMMITS,
        ROLLS_BACK,
        MAY_END,
        PLAIN,
        WRITES,
        PROCEDURE,
        ONLY_SESSION,
        CHANGES_SESSION,
        SURVIVES_ROLLBACK,
        SETS_TIMEOUT,
        READS_TIMEOUT
    }

    /** Those that a command has only if each of its statements has. */
    private static final Set<Trait> OF_ALL =
            EnumSet.of(Trait.COMMITS, Trait.ROLLS_BACK, Trait.PLAIN, Trait.ONLY_SESSION);

    /** Code that builds its SQL makes ever new texts, so the cache is bounded, to a few megabytes. */
    private static final int MOST_KEPT = 1000;

    private static final int LONGEST_KEPT = 4000;
    private static final Map<String, SqlTraits> KNOWN = new ConcurrentHashMap<>();

    public static final SqlTraits QUERY = of("SELECT");
    public static final SqlTraits BEGIN = of("BEGIN");
    public static final SqlTraits COMMIT = of("COMMIT");

    private static final SqlTraits PREPARING_CLEAN_UP = of("DEALLOCATE");

    private final Set<Trait> traits = EnumSet.noneOf(Trait.class);

    private final boolean empty;

    private SqlTraits(String sql) {
        Set<Trait> common = EnumSet.copyOf(OF_ALL);
        List<List<String>> statements = statements(sql);
        empty = statements.isEmpty();
        for (List<String> words : statements) {
            Set<Trait> own = ofStatement(words);
            traits.addAll(own);
            common.retainAll(own);
        }
        traits.removeIf(trait -> OF_ALL.contains(trait) && !common.contains(trait));
    }

    public static SqlTraits of(String sql) {
        SqlTraits known = KNOWN.get(sql);
        if (known == null) {
            known = new SqlTraits(sql);
            if (KNOWN.size() >= MOST_KEPT) {
                KNOWN.clear();
            }
            if (sql.length() <= LONGEST_KEPT) {
                KNOWN.put(sql, known);
            }
        }
        return known;
    }

    private static List<List<String>> statements(String sql) {
        List<List<String>> all = new ArrayList<>();
        List<String> words = new ArrayList<>();
        for (String token : SqlText.tokens(sql)) {
            if (!token.equals(";")) {
                words.add(token.toLowerCase(Locale.ROOT));
            } else if (!words.isEmpty()) {
                all.add(words);
                words = new ArrayList<>();
            }
        }
        if (!words.isEmpty()) {
            all.add(words);
        }
        return all;
    }

    private static Set<Trait> ofStatement(List<String> words) {
        Set<Trait> found = EnumSet.noneOf(Trait.class);
        String second = words.size() > 1 ? words.get(1) : "";
        boolean namesTimeout = words.stream().anyMatch(SqlTraits::isTimeout);
        switch (words.get(0)) {
            case "begin", "start" -> found.add(Trait.CONTROLS_TRANSACTION);
            case "commit", "end" -> found.addAll(Set.of(Trait.CONTROLS_TRANSACTION, Trait.COMMITS));
            case "rollback", "abort" -> {
                found.add(Trait.CONTROLS_TRANSACTION);
                addIf(!words.contains("to"), Trait.ROLLS_BACK, found);
            }
            case "prepare" -> {
                addIf(second.equals("transaction"), Trait.CONTROLS_TRANSACTION, found);
                addIf(second.equals("transaction"), Trait.COMMITS, found);
            }
            case "call", "do" -> found.add(Trait.PROCEDURE);
            case "set" -> {
                // The pool itself puts back the isolation level that the driver sets with SESSION CHARACTERISTICS.
                boolean passing = Set.of("local", "transaction", "constraints").contains(second)
                        || words.contains("characteristics");
                addIf(!second.equals("constraints"), Trait.ONLY_SESSION, found);
                addIf(!passing, Trait.CHANGES_SESSION, found);
                addIf(namesTimeout, Trait.SETS_TIMEOUT, found);
            }
            case "reset", "discard" -> {
                found.add(Trait.ONLY_SESSION);
                addIf(namesTimeout || second.equals("all"), Trait.SETS_TIMEOUT, found);
            }
            case "unlisten", "deallocate" -> found.add(Trait.ONLY_SESSION);
            case "listen" -> found.add(Trait.CHANGES_SESSION);
            case "create", "alter", "drop", "reindex" -> {
                addIf(second.startsWith("temp"), Trait.CHANGES_SESSION, found);
                addIf(words.contains("concurrently"), Trait.PROCEDURE, found);
            }
            case "declare" -> addIf(words.contains("hold"), Trait.CHANGES_SESSION, found);
            case "select", "insert", "update", "delete", "merge", "with", "values", "table", "copy" -> {
                found.add(Trait.PLAIN);
                addIf(namesTimeout && second.equals("pg_settings"), Trait.SETS_TIMEOUT, found);
                addIf(onlyCallsSessionFunctions(words), Trait.ONLY_SESSION, found);
            }
            default -> {}
        }
        addIf(
                namesTimeout
                        || words.contains("current_setting")
                        || words.contains("pg_settings")
                        || words.get(0).equals("show"),
                Trait.READS_TIMEOUT,
                found);
        addIf(found.contains(Trait.COMMITS) || found.contains(Trait.ROLLS_BACK), Trait.MAY_END, found);
        addFunctions(words, found);
        addIf(
                found.contains(Trait.PROCEDURE) || (found.contains(Trait.PLAIN) && changesRows(words)),
                Trait.WRITES,
                found);
        return found;
    }

    /** {@code FOR UPDATE} and {@code FOR NO KEY UPDATE} only lock. */
    private static boolean changesRows(List<String> words) {
        return IntStream.range(0, words.size())
                .anyMatch(i -> words.get(i).matches("insert|update|delete|merge")
                        && (i == 0 || !words.get(i - 1).matches("for|key")));
    }

    private static void addFunctions(List<String> words, Set<Trait> found) {
        for (int i = 0; i < words.size(); i++) {
            String word = words.get(i);
            if (word.equals("set_config")) {
                List<String> rest = words.subList(i + 1, Math.min(words.size(), i + 4));
                addIf(!rest.contains("true"), Trait.CHANGES_SESSION, found);
                addIf(
                        rest.isEmpty() || !rest.get(0).startsWith("'") || isTimeout(rest.get(0)),
                        Trait.SETS_TIMEOUT,
                        found);
            } else if (word.startsWith("pg_advisory_lock") || word.startsWith("pg_try_advisory_lock")) {
                found.add(Trait.SURVIVES_ROLLBACK);
            }
        }
    }

    /** As in {@code SELECT pg_advisory_unlock(hashtext($1))}, but with no table, whose reading could take any time. */
    private static boolean onlyCallsSessionFunctions(List<String> words) {
        List<String> rest = words.stream()
                .skip(1)
                .dropWhile(word -> word.equals("from") || word.equals("pg_catalog"))
                .toList();
        return words.get(0).equals("select")
                && !rest.isEmpty()
                && (rest.get(0).equals("set_config") || rest.get(0).startsWith("pg_advisory_unlock"))
                && rest.stream()
                        .noneMatch(word -> word.equals("from")
                                || word.equals("select")
                                || word.startsWith("pg_advisory_lock")
                                || word.startsWith("pg_sleep"));
    }

    private static boolean isTimeout(String word) {
        return word.contains("statement_timeout") || word.contains("idle_in_transaction_session_timeout");
    }

    private static void addIf(boolean condition, Trait trait, Set<Trait> to) {
        if (condition) {
            to.add(trait);
        }
    }

    /** The traits of only preparing it, which runs nothing, but must not be refused if running it must not. */
    public SqlTraits toPrepare() {
        return onlyTouchesSession() || rollsBack() ? PREPARING_CLEAN_UP : QUERY;
    }

    /** Such as a pool sends to test a connection. */
    public boolean isEmpty() {
        return empty;
    }

    /** Whether it may begin or end a transaction. */
    public boolean controlsTransaction() {
        return traits.contains(Trait.CONTROLS_TRANSACTION);
    }

    public boolean commits() {
        return traits.contains(Trait.COMMITS);
    }

    /** The whole transaction, and not to a savepoint. */
    public boolean rollsBack() {
        return traits.contains(Trait.ROLLS_BACK);
    }

    /** It may also begin the next, so that one is open before it and after. */
    public boolean mayEndTransaction() {
        return traits.contains(Trait.MAY_END);
    }

    public boolean endsTransaction() {
        return commits() || rollsBack();
    }

    /** A query or a change of rows, which can always run inside a transaction. */
    public boolean isPlain() {
        return traits.contains(Trait.PLAIN);
    }

    /** As far as its text shows: a function that a query calls may write too. */
    public boolean writes() {
        return traits.contains(Trait.WRITES);
    }

    /** It may commit part of its work while it runs, as {@code CREATE INDEX CONCURRENTLY} does too. */
    public boolean isProcedure() {
        return traits.contains(Trait.PROCEDURE);
    }

    /** It only sets, resets or unlocks, as clean-up does, so a stop must neither refuse nor cancel it. */
    public boolean onlyTouchesSession() {
        return traits.contains(Trait.ONLY_SESSION);
    }

    /** It leaves something for the connection's next user once it has committed. */
    public boolean changesSession() {
        return traits.contains(Trait.CHANGES_SESSION);
    }

    /** It leaves something even if it rolls back: a session's advisory lock. */
    public boolean survivesRollback() {
        return traits.contains(Trait.SURVIVES_ROLLBACK);
    }

    /** Whether it may change a timeout that Curfew sets too. A false alarm costs a round trip. */
    public boolean setsTimeout() {
        return traits.contains(Trait.SETS_TIMEOUT);
    }

    public boolean readsTimeout() {
        return traits.contains(Trait.READS_TIMEOUT);
    }
}
