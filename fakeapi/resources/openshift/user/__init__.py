"""user.openshift.io"""
