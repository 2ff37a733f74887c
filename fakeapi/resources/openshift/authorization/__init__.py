"""authorization.openshift.io"""
