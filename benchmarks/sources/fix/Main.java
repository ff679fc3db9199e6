package shop;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.InputStream;
import java.net.URI;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Starts on the loopback address, prints the JSON page that its argument names, and stops. */
@SpringBootApplication
@RestController
public class Main {
    public record Item(String name) {}

    @RestControllerAdvice
    public static class Refusals {
        @ExceptionHandler(IllegalArgumentException.class)
        public String refuse() {
            return "refused";
        }
    }

    @GetMapping("/item")
    public Item item() {
        return new Item("tea");
    }

    public static void main(String[] arguments) throws Exception {
        String[] options = {"--server.address=127.0.0.1", "--server.port=0"};
        try (ConfigurableApplicationContext context = SpringApplication.run(Main.class, options)) {
            String port = context.getEnvironment().getProperty("local.server.port");
            try (InputStream page = URI.create("http://127.0.0.1:" + port + arguments[0]).toURL().openStream()) {
                ObjectMapper json = context.getBean(ObjectMapper.class);
                System.out.println(json.writeValueAsString(json.readTree(page)));
            }
        }
    }
}
