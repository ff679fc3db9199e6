import org.kie.api.io.ResourceType;
import org.kie.internal.utils.KieHelper;

public class Main {
    public static void main(String[] args) {
        String rules = "package shop rule large when $n: Integer(intValue > 2) then System.out.println(\"large \" + $n); end";
        var session = new KieHelper().addContent(rules, ResourceType.DRL).build().newKieSession();
        session.insert(1);
        session.insert(3);
        if (session.fireAllRules() != 1) throw new IllegalStateException("the rule did not fire once");
        session.dispose();
    }
}
