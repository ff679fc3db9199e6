package shop;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.client.RestClient;

/** Starts, stores an item and reads it back through its own HTTP interface, and stops. */
@SpringBootApplication
public class Shop {
    public static void main(String[] arguments) {
        try (ConfigurableApplicationContext context = SpringApplication.run(Shop.class, arguments)) {
            String port = context.getEnvironment().getProperty("local.server.port");
            RestClient client = RestClient.create("http://127.0.0.1:" + port + "/items");
            client.post().body(new Item("kettle")).retrieve().toBodilessEntity();
            System.out.println(client.get().retrieve().body(String.class));
        }
    }
}
