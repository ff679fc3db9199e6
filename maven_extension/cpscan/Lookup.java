package cpscan;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.execution.MavenSession;
import org.eclipse.aether.RepositoryException;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.resolution.ArtifactDescriptorRequest;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.VersionRangeRequest;
import org.eclipse.aether.resolution.VersionRangeResult;

/**
 * Asks the build's repositories for versions, jars and POMs. Reporter then ends Maven.
 *
 * <p>It acts only if the user property cpscan.lookup names a folder. repositories.py describes the files in it.
 */
@Named("cpscan-lookup")
@Singleton
public final class Lookup extends AbstractMavenLifecycleParticipant {
    private static final int DOWNLOADS_AT_ONCE = 4;

    @Inject private RepositorySystem system;
    private RepositorySystemSession options;
    private List<RemoteRepository> repositories;

    @Override
    public void afterProjectsRead(MavenSession session) throws MavenExecutionException {
        String folder = session.getUserProperties().getProperty("cpscan.lookup");
        if (folder == null) {
            return;
        }
        options = session.getRepositorySession();
        repositories = session.getAllProjects().stream()
                .flatMap(project -> project.getRemoteProjectRepositories().stream())
                .distinct()
                .collect(Collectors.toList());
        // A build extension may bring the transport for a repository.
        if (session.getTopLevelProject().getClassRealm() != null) {
            Thread.currentThread().setContextClassLoader(session.getTopLevelProject().getClassRealm());
        }
        try {
            answerAll(Paths.get(folder));
        } catch (IOException | InterruptedException | ExecutionException error) {
            throw new MavenExecutionException(error.toString(), error);
        }
    }

    private void answerAll(Path folder) throws IOException, InterruptedException, ExecutionException {
        List<Callable<String>> tasks = new ArrayList<>();
        for (String question : Files.readAllLines(folder.resolve("questions"))) {
            tasks.add(() -> question + "\t" + answer(question.split(" ")[0], question.split(" ")[1].split(":")));
        }
        List<String> answers = new ArrayList<>();
        for (Future<String> answer : Executors.newFixedThreadPool(DOWNLOADS_AT_ONCE).invokeAll(tasks)) {
            answers.add(answer.get());
        }
        Files.write(folder.resolve("answers"), answers);
    }

    private String answer(String kind, String[] name) {
        try {
            return "ok\t" + (kind.equals("versions") ? versions(name) : file(name, kind));
        } catch (Exception error) {
            return "failed\t" + String.valueOf(error.getMessage()).replaceAll("\\s+", " ");
        }
    }

    private String versions(String[] name) throws Exception {
        Artifact all = new DefaultArtifact(name[0], name[1], "jar", "[0,)");
        VersionRangeResult result = system.resolveVersionRange(options, new VersionRangeRequest(all, repositories, null));
        if (result.getVersions().isEmpty()) {
            // The first complaint is only that the local repository has no list.
            List<Exception> reasons = result.getExceptions();
            throw reasons.isEmpty() ? new RepositoryException("no repository lists it") : reasons.get(reasons.size() - 1);
        }
        return result.getVersions().stream().map(Object::toString).collect(Collectors.joining("\t"));
    }

    private String file(String[] name, String extension) throws RepositoryException {
        String classifier = name.length > 3 && extension.equals("jar") ? name[3] : "";
        Artifact artifact = new DefaultArtifact(name[0], name[1], classifier, extension, name[2]);
        // This brings the POM's parents and BOMs too.
        system.readArtifactDescriptor(options, new ArtifactDescriptorRequest(artifact, repositories, null));
        return system.resolveArtifact(options, new ArtifactRequest(artifact, repositories, null))
                .getArtifact()
                .getFile()
                .getPath();
    }
}
