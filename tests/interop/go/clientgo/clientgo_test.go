package clientgo

import (
	"bytes"
	"context"
	"os"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/client-go/tools/remotecommand"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// connect returns a client that accepts one media type and no other.
func connect(mediaType string) (*rest.Config, *kubernetes.Clientset) {
	config := must(clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG")))
	config.ContentType, config.AcceptContentTypes, config.QPS = mediaType, mediaType, -1
	return config, kubernetes.NewForConfigOrDie(config)
}

// runPod creates a pod, and returns when an informer has seen it run.
func runPod(t *testing.T, client *kubernetes.Clientset, name string) {
	factory := informers.NewSharedInformerFactory(client, 0)
	running := make(chan struct{}, 16)
	must(factory.Core().V1().Pods().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		UpdateFunc: func(_, current any) {
			if pod := current.(*corev1.Pod); pod.Name == name && pod.Status.Phase == corev1.PodRunning {
				running <- struct{}{}
			}
		},
	}))
	factory.Start(t.Context().Done())
	factory.WaitForCacheSync(t.Context().Done())
	must(client.CoreV1().Pods("default").Create(t.Context(), &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "web", Image: "nginx"}}},
	}, metav1.CreateOptions{}))
	<-running
}

func TestProtobufSaysWhatJSONSays(t *testing.T) {
	_, binary := connect(runtime.ContentTypeProtobuf)
	_, text := connect(runtime.ContentTypeJSON)
	runPod(t, binary, "watched")

	for _, path := range []string{
		"/api/v1/namespaces/kube-system/pods", "/api/v1/nodes", "/api/v1/services", "/apis/apps/v1/deployments",
		"/apis/rbac.authorization.k8s.io/v1/clusterroles",
	} {
		decoded := must(binary.CoreV1().RESTClient().Get().AbsPath(path).Do(t.Context()).Get())
		expected := must(text.CoreV1().RESTClient().Get().AbsPath(path).Do(t.Context()).Get())
		for _, list := range []runtime.Object{decoded, expected} {
			list.(metav1.ListInterface).SetResourceVersion("")
		}
		if !equality.Semantic.DeepEqual(decoded, expected) {
			t.Errorf("%s differs:\n%v\n%v", path, decoded, expected)
		}
	}
	if _, err := binary.CoreV1().Pods("default").Get(t.Context(), "absent", metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		t.Errorf("got %v", err)
	}
}

func TestOpenAPIV2(t *testing.T) {
	_, client := connect(runtime.ContentTypeJSON)
	for _, definition := range must(client.OpenAPISchema()).Definitions.AdditionalProperties {
		if definition.Name == "io.k8s.api.apps.v1.DeploymentSpec" && len(definition.Value.Required) == 2 {
			return
		}
	}
	t.Fatal("no DeploymentSpec with its two required fields")
}

func TestLeaderElection(t *testing.T) {
	_, client := connect(runtime.ContentTypeProtobuf)
	leaders := make(chan string)
	resign := map[string]context.CancelFunc{}
	for _, name := range []string{"a", "b"} {
		ctx, cancel := context.WithCancel(t.Context())
		resign[name] = cancel
		go leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
			Lock: &resourcelock.LeaseLock{
				LeaseMeta:  metav1.ObjectMeta{Namespace: "default", Name: "shop"},
				Client:     client.CoordinationV1(),
				LockConfig: resourcelock.ResourceLockConfig{Identity: name},
			},
			LeaseDuration: time.Hour, RenewDeadline: time.Minute, RetryPeriod: 50 * time.Millisecond,
			ReleaseOnCancel: true,
			Callbacks: leaderelection.LeaderCallbacks{
				OnStartedLeading: func(context.Context) { leaders <- name },
				OnStoppedLeading: func() {},
			},
		})
	}
	first := <-leaders
	resign[first]()
	if second := <-leaders; second == first {
		t.Fatalf("%s led twice", first)
	}
}

func TestExec(t *testing.T) {
	config, client := connect(runtime.ContentTypeJSON)
	runPod(t, client, "shell")
	url := client.CoreV1().RESTClient().Post().Namespace("default").Resource("pods").Name("shell").SubResource("exec").
		VersionedParams(&corev1.PodExecOptions{Command: []string{"echo", "hello"}, Stdout: true}, scheme.ParameterCodec).URL()

	for name, executor := range map[string]remotecommand.Executor{
		"WebSocket": must(remotecommand.NewWebSocketExecutor(config, "GET", url.String())),
		"SPDY":      must(remotecommand.NewSPDYExecutor(config, "POST", url)),
	} {
		var output bytes.Buffer
		err := executor.StreamWithContext(t.Context(), remotecommand.StreamOptions{Stdout: &output})
		if err != nil || output.String() != "hello\n" {
			t.Errorf("%s: got %q, %v", name, output.String(), err)
		}
	}
}
