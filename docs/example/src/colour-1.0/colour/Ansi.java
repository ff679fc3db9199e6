package colour;

/** An optional library: report is compiled against it, and the application does not ship it. */
public class Ansi {
    public static String bold(String text) {
        return "\033[1m".concat(text).concat("\033[0m");
    }
}
