package dev.curfew.internal.text;

/** What counts as text: whatever Postgres can store and give back unchanged. */
public final class Text {
    /** The most characters in an id, a caller's name or a key. */
    public static final int MAX_ID_LENGTH = 255;

    private Text() {}

    /** False if there is a NUL or half of a surrogate pair. */
    public static boolean isStorable(String text) {
        for (int i = 0; i < text.length(); ) {
            int point = text.codePointAt(i);
            if (point == 0 || (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE)) {
                return false;
            }
            i += Character.charCount(point);
        }
        return true;
    }

    public static boolean fitsId(String text) {
        return text.length() <= MAX_ID_LENGTH || text.codePointCount(0, text.length()) <= MAX_ID_LENGTH;
    }

    public static boolean isPrintableAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
                return false;
            }
        }
        return true;
    }
}
