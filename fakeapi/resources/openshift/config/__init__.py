"""config.openshift.io"""
