package dev.curfew.internal.sql;

import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the text of a statement shows.  */
public final class SqlText {
    private static final String COMMENTS = "(?:\\s|--[^\\n]*+|/\\*.*?\\*/)*+";
    private static final Pattern WITH =
            Pattern.compile("(?is)" + COMMENTS + "WITH\\b(?:" + COMMENTS + "RECURSIVE\\b)?");

    /** Quoted text, quoted names and comments come first, so that nothing inside them counts. */
    private static final Pattern TOKEN = Pattern.compile(
            "(?s)(?<!\\w)[eE]'(?:[^'\\\\]++|\\\\.|'')*+'|'[^']*+'|\"[^\"]*+\"|--[^\\n]*+|/\\*.*?\\*/|(\\$(?:[A-Za-z_]\\w*)?\\$).*?\\1"
                    + "|[A-Za-z_][\\w$]*+|\\$(\\d+)|;");

    private SqlText() {}

    /** The number of the highest parameter. */
    public static int parameters(String sql) {
        return TOKEN.matcher(sql)
                .results()
                .filter(token -> token.group(2) != null)
                .mapToInt(token -> Integer.parseInt(token.group(2)))
                .max()
                .orElse(0);
    }

    /** Replaces whole words and parameters, such as {@code $1}. */
    public static String replace(String sql, Map<String, String> words) {
        return TOKEN.matcher(sql)
                .replaceAll(token -> Matcher.quoteReplacement(words.getOrDefault(token.group(), token.group())));
    }

    /** Puts a query at the head of a {@code WITH} list. */
    public static String addFirst(String withList, String query) {
        Matcher head = WITH.matcher(withList);
        if (!head.lookingAt()) {
            throw new IllegalArgumentException("The statement must begin with WITH: " + withList);
        }
        return head.group() + " " + query + "," + withList.substring(head.end());
    }

    /** Its words, quoted texts, parameters and semicolons. */
    static List<String> tokens(String sql) {
        return TOKEN.matcher(sql)
                .results()
                .map(MatchResult::group)
                .filter(token -> !token.startsWith("--") && !token.startsWith("/*"))
                .toList();
    }
}
