import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.client.WebClient;
import java.util.concurrent.TimeUnit;

public class Main {
    public static void main(String[] args) {
        try {
            var vertx = Vertx.vertx();
            var router = Router.router(vertx);
            router.get("/item").handler(context -> context.response().end(new JsonObject().put("item", "pen").encode()));
            var server = await(vertx.createHttpServer().requestHandler(router).listen(0, "127.0.0.1"));
            System.out.println(await(WebClient.create(vertx).get(server.actualPort(), "127.0.0.1", "/item").send()).bodyAsJsonObject());
            System.exit(0);
        } catch (Throwable failure) {
            failure.printStackTrace();
            System.exit(1);
        }
    }

    static <T> T await(Future<T> future) throws Exception {
        return future.toCompletionStage().toCompletableFuture().get(20, TimeUnit.SECONDS);
    }
}
