public class Untidy {
    int twice(int number) {
        int unused = 1;
        return 2 * number;
    }
}
