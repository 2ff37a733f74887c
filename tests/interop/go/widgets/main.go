// Command widgets is an operator that is sound, unless the variable PLANTED names a fault.
//
// Each Widget gets its settings, a key and one ticket, which it owns, and an entry in a register, which it does not.
package main

import (
	"context"
	"log"
	"os"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

const finalizer = "example.com/register"

var (
	planted = os.Getenv("PLANTED")
	kind    = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Widget"}
)

type reconciler struct {
	client.Client
	live client.Reader
}

func newWidget() *unstructured.Unstructured {
	widget := &unstructured.Unstructured{}
	widget.SetGroupVersionKind(kind)
	return widget
}

func child(widget client.Object, suffix string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace:       widget.GetNamespace(),
		Name:            widget.GetName() + suffix,
		Labels:          map[string]string{"widget": widget.GetName()},
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(widget, kind)},
	}
}

func (r reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	widget := newWidget()
	entry := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: request.Namespace, Name: request.Name + "-entry"}}
	err := r.live.Get(ctx, request.NamespacedName, widget)
	if client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	if err != nil || widget.GetDeletionTimestamp() != nil {
		if err := client.IgnoreNotFound(r.Delete(ctx, entry)); err != nil || !controllerutil.RemoveFinalizer(widget, finalizer) {
			return ctrl.Result{}, err
		}
		return ctrl.Result{}, client.IgnoreNotFound(r.Update(ctx, widget))
	}
	// The fault takes for granted that it sees every deletion, and so sets no finalizer.
	if planted != "withhold" && controllerutil.AddFinalizer(widget, finalizer) {
		if err := r.Update(ctx, widget); err != nil {
			return ctrl.Result{}, err
		}
	}
	if err := client.IgnoreAlreadyExists(r.Create(ctx, entry)); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, r.converge(ctx, widget)
}

func (r reconciler) converge(ctx context.Context, widget *unstructured.Unstructured) error {
	settings := &corev1.ConfigMap{ObjectMeta: child(widget, "-settings")}
	err := r.Create(ctx, settings)
	if client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	if err == nil || planted != "kill" { // the fault takes the settings to prove that the key exists too
		if err := client.IgnoreAlreadyExists(r.Create(ctx, &corev1.Secret{ObjectMeta: child(widget, "-key")})); err != nil {
			return err
		}
	}
	if err := r.ensureTicket(ctx, widget); err != nil {
		return err
	}
	color, _, _ := unstructured.NestedString(widget.Object, "spec", "color")
	if shown, _, _ := unstructured.NestedString(widget.Object, "status", "color"); shown == color {
		return nil
	}
	if err := r.live.Get(ctx, client.ObjectKeyFromObject(settings), settings); err != nil {
		return err
	}
	settings.Data = map[string]string{"color": color}
	if err := r.Update(ctx, settings); err != nil && planted != "refusal" {
		return err
	}
	widget.Object["status"] = map[string]any{"color": color}
	return r.Status().Update(ctx, widget)
}

func (r reconciler) ensureTicket(ctx context.Context, widget client.Object) error {
	ticket := &corev1.ServiceAccount{ObjectMeta: child(widget, "-ticket")}
	reader, options := r.live, &client.ListOptions{}
	switch planted {
	case "lag": // it takes half a second to be enough for its cache
		reader = r.Client
	case "stale-list": // it takes a list from the server's cache to be current
		options.Raw = &metav1.ListOptions{ResourceVersion: "0"}
	case "lose-reply":
	default:
		return client.IgnoreAlreadyExists(r.Create(ctx, ticket))
	}
	found := &corev1.ServiceAccountList{}
	if err := reader.List(ctx, found, options, client.MatchingLabels(ticket.Labels)); err != nil || len(found.Items) > 0 {
		return err
	}
	ticket.GenerateName, ticket.Name = ticket.Name+"-", ""
	err := r.Create(ctx, ticket.DeepCopy())
	if err != nil && planted == "lose-reply" { // it takes an error to mean that nothing was created
		err = r.Create(ctx, ticket)
	}
	if planted == "lag" {
		time.Sleep(500 * time.Millisecond)
	}
	return err
}

func main() {
	ctrl.SetLogger(zap.New())
	manager, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{
		Metrics:                 metrics.Options{BindAddress: "0"},
		LeaderElection:          true,
		LeaderElectionID:        "widgets",
		LeaderElectionNamespace: "default",
	})
	if err != nil {
		log.Fatal(err)
	}
	seen := predicate.Funcs{DeleteFunc: func(e event.DeleteEvent) bool { return planted != "withhold" || !e.DeleteStateUnknown }}
	controller := ctrl.NewControllerManagedBy(manager).For(newWidget(), builder.WithPredicates(seen))
	if planted != "withhold" { // else the deletion of the ticket would tell of the Widget's
		controller = controller.Owns(&corev1.ServiceAccount{})
	}
	err = controller.Complete(reconciler{manager.GetClient(), manager.GetAPIReader()})
	if err == nil {
		err = manager.Start(ctrl.SetupSignalHandler())
	}
	log.Fatal(err)
}
