package cpscan;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Provider;
import javax.inject.Singleton;
import org.apache.maven.eventspy.AbstractEventSpy;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Model;
import org.apache.maven.model.io.xpp3.MavenXpp3Writer;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectDependenciesResolver;

/**
 * Writes what Maven knows of each module, and ends Maven before its first goal.
 *
 * <p>maven_answer.py reads the files. These user properties steer it:
 *
 * <ul>
 *   <li>cpscan.out: the folder to write to
 *   <li>cpscan.project: a name of the one module to resolve
 *   <li>cpscan.folder: the folder of the module to resolve, with the modules that it aggregates
 *   <li>cpscan.tests: whether the jars of the test scope are needed
 * </ul>
 */
@Named("cpscan")
@Singleton
public final class Reporter extends AbstractEventSpy {
    @Inject private Provider<ProjectDependenciesResolver> dependenciesResolver;

    @Override
    public void onEvent(Object event) {
        // By now the build's own extensions have had their turn to change the modules.
        if (event instanceof ExecutionEvent && ((ExecutionEvent) event).getType() == ExecutionEvent.Type.SessionStarted) {
            try {
                report(((ExecutionEvent) event).getSession());
            } catch (Exception | LinkageError error) {
                // Maven would only log this, and go on to the goals.
                System.err.println("[ERROR] " + (error.getMessage() == null ? error : error.getMessage()));
                System.exit(1);
            }
            System.exit(0);
        }
    }

    private void report(MavenSession session) throws Exception {
        Path out = Paths.get(session.getUserProperties().getProperty("cpscan.out"));
        Resolver resolver = new Resolver(session, dependenciesResolver.get());
        Map<MavenProject, Resolver.Result> results = new HashMap<>();
        Deque<MavenProject> waiting = new ArrayDeque<>();
        for (MavenProject project : session.getAllProjects()) {
            if (isChosen(project, session)) {
                waiting.add(project);
            }
        }
        // What a sibling compiles against is needed too. One that -pl leaves out is not ready to be resolved.
        while (!waiting.isEmpty()) {
            MavenProject project = waiting.pop();
            if (!results.containsKey(project)) {
                results.put(project, resolver.resolve(project));
                results.get(project).siblings.stream().filter(session.getProjects()::contains).forEach(waiting::add);
            }
        }

        Report report = new Report(session.getLocalRepository().getBasedir());
        for (MavenProject project : session.getAllProjects()) {
            Path pom = Files.createTempFile(out, "effective", ".xml");
            writeEffectivePom(project, session.getUserProperties(), pom);
            report.addModule(project, pom, aliases(project, session), isChosen(project, session), results.get(project));
        }
        resolver.withoutPom.forEach(report::addWithoutPom);
        report.write(out.resolve("report.xml"));
    }

    private static boolean isChosen(MavenProject project, MavenSession session) throws IOException {
        String name = session.getUserProperties().getProperty("cpscan.project");
        String folder = session.getUserProperties().getProperty("cpscan.folder");
        if (name != null) {
            return aliases(project, session).contains(name);
        }
        if (folder == null) {
            return session.getProjects().contains(project);
        }
        for (MavenProject top : session.getAllProjects()) {
            if (top.getBasedir().getCanonicalFile().equals(new File(folder).getCanonicalFile())) {
                return top == project || top.getCollectedProjects().contains(project);
            }
        }
        return false;
    }

    /** What -pl would take for the module. */
    private static List<String> aliases(MavenProject project, MavenSession session) throws IOException {
        Path root = Paths.get(session.getExecutionRootDirectory()).toRealPath();
        String folder = root.relativize(project.getBasedir().toPath().toRealPath()).toString();
        String artifact = project.getArtifactId();
        return Arrays.asList(
                project.getGroupId() + ":" + artifact, ":" + artifact, artifact, folder.isEmpty() ? "." : folder);
    }

    private static void writeEffectivePom(MavenProject project, Properties userProperties, Path file)
            throws IOException {
        Model model = project.getModel().clone();
        model.setParent(null); // what it gives is merged in already
        model.setModelEncoding("UTF-8");
        for (String name : userProperties.stringPropertyNames()) {
            if (name.startsWith("maven.compiler.")) {
                model.addProperty(name, userProperties.getProperty(name));
            }
        }
        try (OutputStream stream = Files.newOutputStream(file)) {
            new MavenXpp3Writer().write(stream, model);
        }
    }
}
