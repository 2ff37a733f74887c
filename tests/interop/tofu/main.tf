terraform {
  required_providers {
    kubernetes = { source = "registry.terraform.io/hashicorp/kubernetes" }
  }
}

variable "kubeconfig" {
  type = string
}

provider "kubernetes" {
  config_path = var.kubeconfig
}

resource "kubernetes_manifest" "deployment" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "web", namespace = "default" }
    spec = {
      selector = { matchLabels = { app = "web" } }
      strategy = { rollingUpdate = { maxSurge = 2 } }
      template = {
        metadata = { labels = { app = "web" } }
        spec = {
          containers = [{ name = "web", image = "nginx", resources = { limits = { cpu = "100m" } } }]
        }
      }
    }
  }
  wait {
    rollout = true
  }
}

resource "kubernetes_manifest" "widget" {
  manifest = {
    apiVersion = "example.com/v1"
    kind       = "Widget"
    metadata   = { name = "first", namespace = "default" }
    spec       = { size = 2 }
  }
}
