import java.util.Map;
import org.apache.iceberg.*;
import org.apache.iceberg.catalog.*;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.types.Types;

public class Main {
    public static void main(String[] args) throws Exception {
        try (var catalog = new InMemoryCatalog()) {
            catalog.initialize("shop", Map.of());
            catalog.createNamespace(Namespace.of("sales"));
            var schema = new Schema(Types.NestedField.required(1, "item", Types.StringType.get()));
            var table = catalog.createTable(TableIdentifier.of("sales", "orders"), schema);
            var file = DataFiles.builder(table.spec()).withPath("orders.avro").withFileSizeInBytes(10).withRecordCount(1).build();
            table.newAppend().appendFile(file).commit();
            table.newScan().planFiles().forEach(task -> System.out.println(task.file().recordCount()));
        }
    }
}
