// Package clientgo uses client-go against the cluster that KUBECONFIG names.
package clientgo

import (
	"os"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1 "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
)

func TestApply(t *testing.T) {
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err != nil {
		t.Fatal(err)
	}
	configMaps := kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps("default")
	wanted := corev1.ConfigMap("settings", "default").WithData(map[string]string{"mode": "fast"})

	stored, err := configMaps.Apply(t.Context(), wanted, metav1.ApplyOptions{FieldManager: "shop"})

	if err != nil || stored.ManagedFields[0].Manager != "shop" {
		t.Fatalf("got %v, %v", stored, err)
	}
}
