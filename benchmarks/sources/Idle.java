/** Says that it has started, and ends when its standard input does. */
public class Idle {
    public static void main(String[] arguments) throws Exception {
        System.out.println("started");
        System.in.read();
    }
}
