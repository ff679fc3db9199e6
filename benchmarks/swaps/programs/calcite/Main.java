import java.sql.DriverManager;

public class Main {
    public static void main(String[] args) throws Exception {
        String query = "select x, count(*), json_value('{\"a\": 1}', '$.a') from (values (1), (2), (2)) as t(x) group by x order by x";
        try (var connection = DriverManager.getConnection("jdbc:calcite:"); var rows = connection.createStatement().executeQuery(query)) {
            while (rows.next()) System.out.println(rows.getInt(1) + " " + rows.getInt(2) + " " + rows.getString(3));
        }
    }
}
