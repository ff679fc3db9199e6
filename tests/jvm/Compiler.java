import java.io.*;
import javax.tools.ToolProvider;

/** A javac that stays warm: each line of input is a command line, answered by the messages and then a status line. */
public class Compiler {
    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = in.readLine()) != null; ) {
            int status = ToolProvider.getSystemJavaCompiler().run(null, System.out, System.out, line.split("\t"));
            System.out.println("status " + status);
        }
    }
}
