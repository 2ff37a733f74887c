// Package envtest is a suite as kubebuilder users write it. It also passes on the real etcd and kube-apiserver.
package envtest

import (
	"context"
	"log"
	"os"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

var (
	environment *envtest.Environment
	api         client.Client
)

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func widget(name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "example.com/v1", "kind": "Widget", "metadata": map[string]any{"namespace": "default", "name": name},
	}}
}

func newEnvironment() *envtest.Environment {
	definition := &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: "widgets.example.com"},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: "example.com", Scope: "Namespaced",
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "Widget", Plural: "widgets"},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: "v1", Served: true, Storage: true,
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object"}},
			}},
		},
	}
	validation := &admissionv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "widgets"},
		Webhooks: []admissionv1.ValidatingWebhook{{
			Name: "widgets.example.com", AdmissionReviewVersions: []string{"v1"}, SideEffects: new(admissionv1.SideEffectClassNone),
			ClientConfig: admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Path: new("/validate")}},
			Rules: []admissionv1.RuleWithOperations{{
				Operations: []admissionv1.OperationType{"CREATE"},
				Rule:       admissionv1.Rule{APIGroups: []string{"example.com"}, APIVersions: []string{"v1"}, Resources: []string{"widgets"}},
			}},
		}},
	}
	return &envtest.Environment{
		CRDs:                  []*apiextensionsv1.CustomResourceDefinition{definition},
		WebhookInstallOptions: envtest.WebhookInstallOptions{ValidatingWebhooks: []*admissionv1.ValidatingWebhookConfiguration{validation}},
	}
}

// reconcileWidget gives each Widget a ConfigMap, which it owns.
func reconcileWidget(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	owner := widget(request.Name)
	if err := api.Get(ctx, request.NamespacedName, owner); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	owned := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: request.Namespace, Name: request.Name}}
	_, err := ctrl.CreateOrUpdate(ctx, api, owned, func() error { return ctrl.SetControllerReference(owner, owned, api.Scheme()) })
	return reconcile.Result{}, err
}

func validateWidget(_ context.Context, request admission.Request) admission.Response {
	return admission.ValidationResponse(request.Name != "forbidden", "that name is taken")
}

func TestMain(m *testing.M) {
	ctrl.SetLogger(zap.New())
	environment = newEnvironment()
	config := must(environment.Start())
	defer func() { check(environment.Stop()) }()
	api = must(client.New(config, client.Options{}))

	serving := environment.WebhookInstallOptions
	manager := must(ctrl.NewManager(config, ctrl.Options{
		LeaderElection: true, LeaderElectionID: "widgets", LeaderElectionNamespace: "default",
		Metrics: metrics.Options{BindAddress: "0"},
		WebhookServer: webhook.NewServer(webhook.Options{
			Host: serving.LocalServingHost, Port: serving.LocalServingPort, CertDir: serving.LocalServingCertDir,
		}),
	}))
	manager.GetWebhookServer().Register("/validate", &admission.Webhook{Handler: admission.HandlerFunc(validateWidget)})
	check(ctrl.NewControllerManagedBy(manager).For(widget("")).Owns(&corev1.ConfigMap{}).Complete(reconcile.Func(reconcileWidget)))
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- manager.Start(ctx) }()
	<-manager.Elected()
	eventually(func() bool { return manager.GetWebhookServer().StartedChecker()(nil) == nil })
	m.Run()
	cancel()
	check(<-stopped)
}

func eventually(holds func() bool) {
	check(wait.PollUntilContextTimeout(context.Background(), 10*time.Millisecond, time.Minute, true,
		func(context.Context) (bool, error) { return holds(), nil }))
}

func hasConfigMap(name string) bool {
	err := api.Get(context.Background(), client.ObjectKey{Namespace: "default", Name: name}, &corev1.ConfigMap{})
	check(client.IgnoreNotFound(err))
	return err == nil
}

func TestTheControllerReconciles(t *testing.T) {
	check(api.Create(t.Context(), widget("first")))
	eventually(func() bool { return hasConfigMap("first") })
}

func TestTheWebhookRefuses(t *testing.T) {
	if err := api.Create(t.Context(), widget("forbidden")); !apierrors.IsForbidden(err) {
		t.Fatalf("got %v", err)
	}
}

func TestAnAddedUserHasNoRights(t *testing.T) {
	user := must(environment.AddUser(envtest.User{Name: "ada", Groups: []string{"readers"}}, nil))
	err := must(client.New(user.Config(), client.Options{})).List(t.Context(), &corev1.PodList{})
	if !apierrors.IsForbidden(err) {
		t.Fatalf("got %v", err)
	}
}

func TestGarbageIsCollected(t *testing.T) {
	if os.Getenv("HAS_GARBAGE_COLLECTOR") == "" {
		t.Skip("envtest runs no garbage collector")
	}
	check(api.Create(t.Context(), widget("brief")))
	eventually(func() bool { return hasConfigMap("brief") })
	check(api.Delete(t.Context(), widget("brief")))
	eventually(func() bool { return !hasConfigMap("brief") })
}

// BenchmarkStart times the start of an empty environment, with the probes of its programs and without its stop.
func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		empty := &envtest.Environment{}
		must(empty.Start())
		b.StopTimer()
		check(empty.Stop())
		b.StartTimer()
	}
}
