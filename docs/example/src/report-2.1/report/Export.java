package report;

import text.Strings;

public class Export {
    public static String header(String first, String second) {
        String line = Strings.pad(first, 12).concat(Strings.upper(second));
        try {
            return colour.Ansi.bold(line);
        } catch (NoClassDefFoundError absent) {
            return line;
        }
    }
}
