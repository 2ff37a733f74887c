import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.openshift.api.model.DeploymentConfigBuilder;
import io.fabric8.openshift.api.model.Route;
import io.fabric8.openshift.api.model.RouteBuilder;
import io.fabric8.openshift.client.OpenShiftClient;
import java.io.ByteArrayOutputStream;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Rolls out a DeploymentConfig in a new project, runs a command in its pod, and watches a route to it appear. */
class OpenShift {
  public static void main(String[] arguments) throws Exception {
    try (var client = new KubernetesClientBuilder().build().adapt(OpenShiftClient.class)) {
      client.projects().createProjectAndRoleBindings("shop", "", "Shop", "ada", "ada");
      var labels = Map.of("app", "web");
      var config = new DeploymentConfigBuilder()
          .withNewMetadata().withName("web").endMetadata()
          .withNewSpec().withReplicas(1).withSelector(labels)
          .withNewTemplate().withNewMetadata().withLabels(labels).endMetadata()
          .withNewSpec().addNewContainer().withName("web").withImage("shop:1").endContainer().endSpec()
          .endTemplate().endSpec().build();
      client.deploymentConfigs().inNamespace("shop").resource(config).serverSideApply();
      client.deploymentConfigs().inNamespace("shop").withName("web").waitUntilReady(1, TimeUnit.MINUTES);

      var pods = client.pods().inNamespace("shop");
      var output = new ByteArrayOutputStream();
      var pod = pods.withLabels(labels).list().getItems().get(0);
      try (var exec = pods.resource(pod).writingOutput(output).exec("echo", "hello")) {
        System.out.println(exec.exitCode().get(1, TimeUnit.MINUTES) + " " + output.toString().trim());
      }

      var route = new RouteBuilder()
          .withNewMetadata().withName("web").endMetadata()
          .withNewSpec().withNewTo().withKind("Service").withName("web").endTo().endSpec().build();
      var routes = client.routes().inNamespace("shop");
      var host = new CompletableFuture<String>();
      try (var informer = routes.inform()) { // it has listed by now, so only its watch can tell of the route
        informer.addEventHandler(new ResourceEventHandler<Route>() {
          public void onAdd(Route added) { host.complete(added.getSpec().getHost()); }
          public void onUpdate(Route old, Route changed) {}
          public void onDelete(Route deleted, boolean isUnknown) {}
        });
        routes.resource(route).create();
        System.out.println(host.get(1, TimeUnit.MINUTES));
      }
    }
  }
}
