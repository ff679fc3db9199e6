package text;

public class Strings {
    public static String upper(String text) {
        return text.toUpperCase();
    }

    public static String pad(String text, int width) {
        return text.length() < width ? pad(text.concat(" "), width) : text;
    }
}
