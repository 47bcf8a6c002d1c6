package dev.curfew.shop.operations;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.Unchecked;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;

/** Reads {@code k8s} without kustomize, so patches are not applied. {@code k8s/validate.sh} covers those. */
public final class Manifests {
    /** Quarkus's tests run in the module's folder, and the others in the project's. */
    static final Path ROOT = Files.exists(Path.of("k8s")) ? Path.of("") : Path.of("..");

    static final Path MONITORING = ROOT.resolve("k8s/components/monitoring");

    private static final KubernetesSerialization KINDS = new KubernetesSerialization();
    // The model keeps unknown fields in a catch-all. Without that, they are errors.
    private static final ObjectMapper YAML = YAMLMapper.builder()
            .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
            .annotationIntrospector(new JacksonAnnotationIntrospector() {
                @Override
                public Boolean hasAnySetter(Annotated member) {
                    return false;
                }
            })
            .build();

    private Manifests() {}

    /** The resources of this kind in the base, every overlay and every component. */
    static <T> List<T> all(Class<T> kind) {
        return Stream.of(
                        "base",
                        "overlays/production",
                        "overlays/trial",
                        "components/monitoring",
                        "components/istio",
                        "components/pgbouncer")
                .map(folder -> ROOT.resolve("k8s").resolve(folder))
                .flatMap(folder -> kustomization(folder)
                        .path("resources")
                        .valueStream()
                        .map(resource -> folder.resolve(resource.asText())))
                .filter(resource -> !Files.isDirectory(resource))
                .flatMap(file -> parse(read(file)).stream())
                .filter(kind::isInstance)
                .map(kind::cast)
                .toList();
    }

    public static <T extends HasMetadata> T named(Class<T> kind, String name) {
        return all(kind).stream()
                .filter(resource -> resource.getMetadata().getName().equals(name))
                .findFirst()
                .orElseThrow(() -> new AssertionError("No " + kind.getSimpleName() + " is named " + name));
    }

    static List<Object> parse(String yaml) {
        return documents(yaml).stream()
                .<Object>map(document -> YAML.convertValue(
                        document,
                        KINDS.getRegisteredKubernetesResource(
                                document.path("apiVersion").asText(),
                                document.path("kind").asText())))
                .toList();
    }

    /** The data of a ConfigMap as the production overlay generates it. */
    static Map<String, String> configMap(String name) {
        for (Path folder : List.of(ROOT.resolve("k8s/base"), ROOT.resolve("k8s/overlays/production"))) {
            for (JsonNode generator : kustomization(folder).path("configMapGenerator")) {
                if (generator.path("name").asText().equals(name)) {
                    var data = new HashMap<String, String>();
                    generator.path("literals").forEach(line -> data.putAll(properties(line.asText())));
                    generator.path("envs").forEach(env -> data.putAll(properties(read(folder.resolve(env.asText())))));
                    generator.path("files").forEach(f -> data.put(f.asText(), read(folder.resolve(f.asText()))));
                    return data;
                }
            }
        }
        throw new AssertionError("No ConfigMap is named " + name);
    }

    /** The alerts as a plain Prometheus rule file, in a folder of its own. */
    static Path ruleFile() {
        var groups = YAML.createArrayNode();
        for (String file : List.of("alerts.yaml", "shop-alerts.yaml")) {
            groups.add(documents(read(MONITORING.resolve(file))).get(0).at("/spec/groups/0"));
        }
        return Scratch.file("rules.yaml", "{\"groups\": " + groups + "}");
    }

    public static Map<String, String> properties(String text) {
        var properties = new Properties();
        Unchecked.run(() -> properties.load(new StringReader(text)));
        var map = new HashMap<String, String>();
        properties.stringPropertyNames().forEach(name -> map.put(name, properties.getProperty(name)));
        return map;
    }

    static String read(Path file) {
        return Unchecked.get(() -> Files.readString(file));
    }

    private static JsonNode kustomization(Path folder) {
        return documents(read(folder.resolve("kustomization.yaml"))).get(0);
    }

    private static List<JsonNode> documents(String yaml) {
        return Unchecked.get(
                () -> YAML.readerFor(JsonNode.class).<JsonNode>readValues(yaml).readAll());
    }
}
