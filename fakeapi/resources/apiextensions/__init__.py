"""apiextensions.k8s.io: CustomResourceDefinitions, and the resources that they define."""
