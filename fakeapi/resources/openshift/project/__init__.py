"""project.openshift.io"""
