package cpscan;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.graph.DependencyNode;
import org.eclipse.aether.util.graph.manager.DependencyManagerUtils;
import org.eclipse.aether.util.graph.transformer.ConflictResolver;
import org.w3c.dom.Document;
import org.w3c.dom.Element;

/** The XML document that cpscan reads. */
final class Report {
    private final Document document;
    private final Element root;

    Report(String localRepository) throws ParserConfigurationException {
        document = DocumentBuilderFactory.newInstance().newDocumentBuilder().newDocument();
        root = document.createElement("report");
        root.setAttribute("repository", localRepository);
        document.appendChild(root);
    }

    /** The result is null for a module that the scan does not need. */
    void addModule(MavenProject project, Path effectivePom, List<String> aliases, boolean chosen, Resolver.Result result) {
        Element module = add(root, "module");
        module.setAttribute("folder", project.getBasedir().getPath());
        module.setAttribute("pom", project.getFile().getPath());
        module.setAttribute("effective-pom", effectivePom.toString());
        module.setAttribute("chosen", String.valueOf(chosen));
        addTexts(module, "alias", aliases);
        addTexts(module, "source", project.getCompileSourceRoots());
        addTexts(module, "test-source", project.getTestCompileSourceRoots());
        if (result != null) {
            Element classPath = add(module, "class-path");
            result.classPath.forEach(node -> addDependency(classPath, node));
            addChildren(add(module, "graph"), result.verboseGraph);
        }
    }

    void addWithoutPom(String coordinate, String fault) {
        Element element = add(root, "without-pom");
        element.setAttribute("coordinate", coordinate);
        element.setAttribute("fault", fault);
    }

    void write(Path file) throws IOException, TransformerException {
        try (OutputStream stream = Files.newOutputStream(file)) {
            TransformerFactory.newInstance().newTransformer().transform(new DOMSource(document), new StreamResult(stream));
        }
    }

    private void addChildren(Element parent, DependencyNode graph) {
        for (DependencyNode node : graph.getChildren()) {
            Element element = addDependency(parent, node);
            boolean omitted = node.getData().get(ConflictResolver.NODE_DATA_WINNER) != null;
            element.setAttribute("omitted", String.valueOf(omitted));
            if (!omitted) {
                addChildren(element, node);
            }
        }
    }

    private Element addDependency(Element parent, DependencyNode node) {
        Artifact artifact = node.getArtifact();
        Element element = add(parent, "dependency");
        element.setAttribute("group", artifact.getGroupId());
        element.setAttribute("artifact", artifact.getArtifactId());
        element.setAttribute("version", artifact.getBaseVersion());
        element.setAttribute("classifier", artifact.getClassifier());
        element.setAttribute("extension", artifact.getExtension());
        element.setAttribute("scope", node.getDependency().getScope());
        element.setAttribute("optional", String.valueOf(node.getDependency().isOptional()));
        if (DependencyManagerUtils.getPremanagedVersion(node) != null) {
            element.setAttribute("requested", DependencyManagerUtils.getPremanagedVersion(node));
        }
        if (artifact.getFile() != null) {
            element.setAttribute("file", artifact.getFile().getPath());
        }
        return element;
    }

    private void addTexts(Element parent, String tag, List<String> texts) {
        texts.forEach(text -> add(parent, tag).setTextContent(text));
    }

    private Element add(Element parent, String tag) {
        return (Element) parent.appendChild(document.createElement(tag));
    }
}
