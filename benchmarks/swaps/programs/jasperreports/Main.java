import java.util.HashMap;
import net.sf.jasperreports.engine.*;

public class Main {
    public static void main(String[] args) throws Exception {
        System.setProperty("java.awt.headless", "true");
        var report = JasperCompileManager.compileReport(Main.class.getResourceAsStream("/page.jrxml"));
        var print = JasperFillManager.fillReport(report, new HashMap<>(), new JREmptyDataSource());
        System.out.println(JasperExportManager.exportReportToPdf(print).length);
    }
}
