import com.spotify.missinglink.ArtifactLoader;
import com.spotify.missinglink.Conflict;
import com.spotify.missinglink.ConflictChecker;
import com.spotify.missinglink.Java9ModuleLoader;
import com.spotify.missinglink.datamodel.Artifact;
import java.io.File;
import java.util.ArrayList;
import java.util.List;

/** missinglink has no command line. Arguments: a jar of the entry classes, then the classpath. */
public class MissingLink {
    public static void main(String[] arguments) throws Exception {
        ArtifactLoader loader = new ArtifactLoader();
        List<Artifact> jars = new ArrayList<>();
        for (String jar : arguments) {
            jars.add(loader.load(new File(jar)));
        }
        Artifact entry = jars.remove(0);
        List<Artifact> all = new ArrayList<>(jars);
        all.addAll(Java9ModuleLoader.getJava9ModuleArtifacts((message, fault) -> {
            throw new IllegalStateException(message, fault);
        }));
        for (Conflict conflict : new ConflictChecker().check(entry, jars, all)) {
            System.out.println(String.join("\t",
                conflict.dependency().fromClass().getClassName(),
                conflict.dependency().targetClass().getClassName(),
                conflict.reason()));
        }
    }
}
