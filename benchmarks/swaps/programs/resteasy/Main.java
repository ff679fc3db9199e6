import io.undertow.Undertow;
import jakarta.ws.rs.*;
import jakarta.ws.rs.core.Application;
import java.net.*;
import java.util.*;
import org.jboss.resteasy.plugins.server.undertow.UndertowJaxrsServer;

public class Main {
    @Path("item")
    public static class Items {
        @GET @Produces("application/json") public Map<String, String> item() { return Map.of("item", "pen"); }
    }

    @ApplicationPath("/")
    public static class Shop extends Application {
        @Override public Set<Class<?>> getClasses() { return Set.of(Items.class); }
    }

    public static void main(String[] args) throws Exception {
        int port;
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) { port = free.getLocalPort(); }
        var server = new UndertowJaxrsServer().start(Undertow.builder().addHttpListener(port, "127.0.0.1"));
        try {
            server.deploy(Shop.class);
            System.out.println(new String(new URL("http://127.0.0.1:" + port + "/item").openStream().readAllBytes()));
        } finally {
            server.stop();
        }
    }
}
