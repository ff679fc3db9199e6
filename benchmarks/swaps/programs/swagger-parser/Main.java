import io.swagger.parser.OpenAPIParser;
import io.swagger.v3.core.util.Yaml;

public class Main {
    public static void main(String[] args) {
        for (String format : new String[] {"openapi: 3.0.1", "swagger: '2.0'"}) {
            String text = format + "\ninfo: {title: shop, version: '1'}\npaths: {/item: {get: {responses: {'200': {description: ok}}}}}";
            var api = new OpenAPIParser().readContents(text, null, null).getOpenAPI();
            System.out.println(api.getPaths().size() + Yaml.pretty(api));
        }
    }
}
