"""quota.openshift.io"""
