package text;

/** The library before it was renamed to textkit. */
public class Strings {
    public static String upper(String text) {
        return text.toUpperCase();
    }
}
