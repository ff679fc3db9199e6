import com.sun.net.httpserver.HttpServer;
import java.net.InetSocketAddress;
import java.util.Map;
import okhttp3.OkHttpClient;
import okhttp3.logging.HttpLoggingInterceptor;
import retrofit2.*;
import retrofit2.converter.moshi.MoshiConverterFactory;
import retrofit2.http.*;

public class Main {
    interface Echo {
        @POST("echo") Call<Map<String, String>> send(@Body Map<String, String> body);
    }

    public static void main(String[] args) throws Exception {
        var server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", exchange -> {
            byte[] body = exchange.getRequestBody().readAllBytes();
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.start();
        try {
            var logging = new HttpLoggingInterceptor().setLevel(HttpLoggingInterceptor.Level.BODY);
            var retrofit = new Retrofit.Builder()
                .baseUrl("http://127.0.0.1:" + server.getAddress().getPort())
                .client(new OkHttpClient.Builder().addInterceptor(logging).build())
                .addConverterFactory(MoshiConverterFactory.create())
                .build();
            System.out.println(retrofit.create(Echo.class).send(Map.of("item", "pen")).execute().body());
        } finally {
            server.stop(0);
        }
    }
}
