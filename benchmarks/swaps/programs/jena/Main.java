import org.apache.jena.query.*;
import org.apache.jena.riot.*;

public class Main {
    public static void main(String[] args) {
        var model = RDFParser.fromString("<urn:shelf> <urn:holds> 3, 4 .", Lang.TURTLE).toModel();
        try (var execution = QueryExecutionFactory.create("SELECT (SUM(?n) AS ?sum) { ?s <urn:holds> ?n }", model)) {
            ResultSetFormatter.outputAsJSON(execution.execSelect());
        }
        RDFDataMgr.write(System.out, model, Lang.JSONLD);
    }
}
