package cpscan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.maven.RepositoryUtils;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.DefaultDependencyResolutionRequest;
import org.apache.maven.project.DependencyResolutionException;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.eclipse.aether.AbstractRepositoryListener;
import org.eclipse.aether.DefaultRepositorySystemSession;
import org.eclipse.aether.RepositoryEvent;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.graph.DependencyFilter;
import org.eclipse.aether.graph.DependencyNode;
import org.eclipse.aether.util.graph.manager.DependencyManagerUtils;
import org.eclipse.aether.util.graph.transformer.ConflictResolver;

/** Resolves a module's dependencies as Maven does before a goal. The jars of siblings need not exist. */
final class Resolver extends AbstractRepositoryListener {
    static final class Result {
        /** In the order of the class path. */
        final List<DependencyNode> classPath = new ArrayList<>();

        final List<MavenProject> siblings = new ArrayList<>();

        /** With the duplicates, and the versions that lost. */
        DependencyNode verboseGraph;
    }

    /** Each group:artifact:version that Maven took to have no dependencies, and what is wrong with its POM. */
    final Map<String, String> withoutPom = new ConcurrentHashMap<>();

    private final Map<String, MavenProject> reactor = new HashMap<>();
    private final ProjectDependenciesResolver resolver;
    private final DefaultRepositorySystemSession plain;
    private final DefaultRepositorySystemSession verbose;
    private final MavenSession session;
    private final boolean withTests;

    Resolver(MavenSession session, ProjectDependenciesResolver resolver) {
        this.session = session;
        this.resolver = resolver;
        withTests = Boolean.parseBoolean(session.getUserProperties().getProperty("cpscan.tests"));
        plain = new DefaultRepositorySystemSession(session.getRepositorySession());
        plain.setRepositoryListener(this);
        verbose = new DefaultRepositorySystemSession(plain);
        verbose.setConfigProperty(ConflictResolver.CONFIG_PROP_VERBOSE, true);
        verbose.setConfigProperty(DependencyManagerUtils.CONFIG_PROP_VERBOSE, true);
        for (MavenProject project : session.getAllProjects()) {
            reactor.put(project.getGroupId() + ":" + project.getArtifactId() + ":" + project.getVersion(), project);
        }
    }

    Result resolve(MavenProject project) throws DependencyResolutionException {
        // A module's build extensions bring artifact types and transports, which Maven finds through these two.
        session.setCurrentProject(project);
        if (project.getClassRealm() != null) {
            Thread.currentThread().setContextClassLoader(project.getClassRealm());
        }
        Result result = new Result();
        collect(graph(project, plain, (node, parents) -> isNeeded(node) && siblingOf(node) == null), result);
        result.verboseGraph = graph(project, verbose, (node, parents) -> false);
        return result;
    }

    private DependencyNode graph(MavenProject project, RepositorySystemSession options, DependencyFilter download)
            throws DependencyResolutionException {
        DefaultDependencyResolutionRequest request = new DefaultDependencyResolutionRequest(project, options);
        return resolver.resolve(request.setResolutionFilter(download)).getDependencyGraph();
    }

    private void collect(DependencyNode parent, Result result) {
        for (DependencyNode node : parent.getChildren()) {
            if (isNeeded(node)) {
                result.classPath.add(node);
                if (siblingOf(node) != null) {
                    result.siblings.add(siblingOf(node));
                }
            }
            collect(node, result);
        }
    }

    private boolean isNeeded(DependencyNode node) {
        return node.getDependency() != null
                && (withTests || !node.getDependency().getScope().equals("test"))
                && RepositoryUtils.toArtifact(node.getArtifact()).getArtifactHandler().isAddedToClasspath();
    }

    private MavenProject siblingOf(DependencyNode node) {
        return reactor.get(nameOf(node.getArtifact()));
    }

    private static String nameOf(Artifact artifact) {
        return artifact.getGroupId() + ":" + artifact.getArtifactId() + ":" + artifact.getBaseVersion();
    }

    @Override
    public void artifactDescriptorMissing(RepositoryEvent event) {
        withoutPom.put(nameOf(event.getArtifact()), "missing");
    }

    @Override
    public void artifactDescriptorInvalid(RepositoryEvent event) {
        withoutPom.put(nameOf(event.getArtifact()), "invalid");
    }
}
