import com.zaxxer.hikari.HikariDataSource;
import org.flywaydb.core.Flyway;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;

public class Main {
    public static void main(String[] args) {
        try (var pool = new HikariDataSource()) {
            pool.setJdbcUrl("jdbc:sqlite:shop.db");
            Flyway.configure().dataSource(pool).load().migrate();
            System.out.println(DSL.using(pool, SQLDialect.SQLITE).selectFrom("item").fetch().formatJSON());
        }
    }
}
