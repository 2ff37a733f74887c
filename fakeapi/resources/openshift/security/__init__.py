"""security.openshift.io"""
