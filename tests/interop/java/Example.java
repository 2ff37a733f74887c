import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.util.concurrent.TimeUnit;

class Example {
  public static void main(String[] arguments) {
    try (var client = new KubernetesClientBuilder().build()) {
      client.run().withName("web").withImage("shop:1").done();
      var pod = client.pods().withName("web").waitUntilReady(1, TimeUnit.MINUTES);
      System.out.println(pod.getStatus().getPhase());
    }
  }
}
