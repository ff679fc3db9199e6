import com.google.cloud.tools.opensource.classpath.ClassPathEntry;
import com.google.cloud.tools.opensource.classpath.LinkageChecker;
import com.google.cloud.tools.opensource.classpath.LinkageProblem;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.aether.artifact.DefaultArtifact;

/**
 * Linkage Checker's --report-only-reachable. Given jars, its own command line takes every class as an entry point.
 * Arguments: a jar of the entry classes, then the classpath.
 */
public class ReachableLinkage {
    public static void main(String[] arguments) throws Exception {
        List<ClassPathEntry> jars = new ArrayList<>();
        for (String jar : arguments) {
            jars.add(new ClassPathEntry(new DefaultArtifact("bench:jar" + jars.size() + ":1").setFile(new File(jar))));
        }
        LinkageChecker checker = LinkageChecker.create(jars, jars.subList(0, 1), List.of(), null);
        for (LinkageProblem problem : checker.findLinkageProblems()) {
            String source = problem.getSourceClass().getBinaryName();
            if (checker.getClassReferenceGraph().isReachable(source)) {
                System.out.println(String.join("\t",
                    source, problem.getSymbol().getClassBinaryName(), problem.getSymbol().toString()));
            }
        }
    }
}
