# Stand-ins for the builder and database streams that OpenShift keeps in the namespace `openshift`.
# `--load openshift-samples` applies them, and the simulated import gives each tag its image.
apiVersion: image.openshift.io/v1
kind: ImageStreamList
items:
- metadata: {name: dotnet, namespace: openshift}
  spec:
    tags:
    - &dotnet
      name: latest
      from: {kind: ImageStreamTag, name: "9.0"}
      annotations: {tags: "builder,.net,dotnet,dotnetcore", supports: dotnet}
      referencePolicy: {type: Local}
    - {<<: *dotnet, name: "9.0", from: {kind: DockerImage, name: "example.test/dotnet:9.0"}}
    - {<<: *dotnet, name: "9.0-ubi8", from: {kind: DockerImage, name: "example.test/dotnet:9.0-ubi8"}}
    - {<<: *dotnet, name: "8.0", from: {kind: DockerImage, name: "example.test/dotnet:8.0"}}
    - {<<: *dotnet, name: "8.0-ubi8", from: {kind: DockerImage, name: "example.test/dotnet:8.0-ubi8"}}
    - {<<: *dotnet, name: "6.0", from: {kind: DockerImage, name: "example.test/dotnet:6.0"}}
    - {<<: *dotnet, name: "6.0-ubi8", from: {kind: DockerImage, name: "example.test/dotnet:6.0-ubi8"}}
- metadata: {name: golang, namespace: openshift}
  spec:
    tags:
    - &golang
      name: latest
      from: {kind: ImageStreamTag, name: "1.18-ubi9"}
      annotations: {tags: "builder,golang,go", supports: golang}
      referencePolicy: {type: Local}
    - {<<: *golang, name: "1.18-ubi9", from: {kind: DockerImage, name: "example.test/golang:1.18-ubi9"}}
    - {<<: *golang, name: "1.18-ubi8", from: {kind: DockerImage, name: "example.test/golang:1.18-ubi8"}}
    - {<<: *golang, name: "1.18-ubi7", from: {kind: DockerImage, name: "example.test/golang:1.18-ubi7"}}
- metadata: {name: httpd, namespace: openshift}
  spec:
    tags:
    - &httpd
      name: latest
      from: {kind: ImageStreamTag, name: "2.4-ubi9"}
      annotations: {tags: "builder,httpd", supports: httpd}
      referencePolicy: {type: Local}
    - {<<: *httpd, name: "2.4-ubi9", from: {kind: DockerImage, name: "example.test/httpd:2.4-ubi9"}}
    - {<<: *httpd, name: "2.4-ubi8", from: {kind: DockerImage, name: "example.test/httpd:2.4-ubi8"}}
    - {<<: *httpd, name: "2.4-el8", from: {kind: DockerImage, name: "example.test/httpd:2.4-el8"}}
    - {<<: *httpd, name: "2.4-el7", from: {kind: DockerImage, name: "example.test/httpd:2.4-el7"}}
    - {<<: *httpd, name: "2.4", from: {kind: DockerImage, name: "example.test/httpd:2.4"}}
- metadata: {name: java, namespace: openshift}
  spec:
    tags:
    - &java
      name: latest
      from: {kind: ImageStreamTag, name: "openjdk-17-ubi8"}
      annotations: {tags: "builder,java,openjdk", supports: java}
      referencePolicy: {type: Local}
    - {<<: *java, name: "openjdk-17-ubi8", from: {kind: DockerImage, name: "example.test/java:openjdk-17-ubi8"}}
    - {<<: *java, name: "openjdk-21-ubi8", from: {kind: DockerImage, name: "example.test/java:openjdk-21-ubi8"}}
    - {<<: *java, name: "openjdk-11-ubi8", from: {kind: DockerImage, name: "example.test/java:openjdk-11-ubi8"}}
    - {<<: *java, name: "openjdk-8-ubi8", from: {kind: DockerImage, name: "example.test/java:openjdk-8-ubi8"}}
    - {<<: *java, name: "11", from: {kind: DockerImage, name: "example.test/java:11"}}
    - {<<: *java, name: "8", from: {kind: DockerImage, name: "example.test/java:8"}}
- metadata: {name: nginx, namespace: openshift}
  spec:
    tags:
    - &nginx
      name: latest
      from: {kind: ImageStreamTag, name: "1.24-ubi9"}
      annotations: {tags: "builder,nginx", supports: nginx}
      referencePolicy: {type: Local}
    - {<<: *nginx, name: "1.24-ubi9", from: {kind: DockerImage, name: "example.test/nginx:1.24-ubi9"}}
    - {<<: *nginx, name: "1.26-ubi9", from: {kind: DockerImage, name: "example.test/nginx:1.26-ubi9"}}
    - {<<: *nginx, name: "1.24-ubi8", from: {kind: DockerImage, name: "example.test/nginx:1.24-ubi8"}}
    - {<<: *nginx, name: "1.22-ubi9", from: {kind: DockerImage, name: "example.test/nginx:1.22-ubi9"}}
    - {<<: *nginx, name: "1.22-ubi8", from: {kind: DockerImage, name: "example.test/nginx:1.22-ubi8"}}
    - {<<: *nginx, name: "1.20-ubi9", from: {kind: DockerImage, name: "example.test/nginx:1.20-ubi9"}}
    - {<<: *nginx, name: "1.20-ubi8", from: {kind: DockerImage, name: "example.test/nginx:1.20-ubi8"}}
- metadata: {name: nodejs, namespace: openshift}
  spec:
    tags:
    - &nodejs
      name: latest
      from: {kind: ImageStreamTag, name: "22-ubi9"}
      annotations: {tags: "builder,nodejs", supports: nodejs}
      referencePolicy: {type: Local}
    - {<<: *nodejs, name: "22-ubi9", from: {kind: DockerImage, name: "example.test/nodejs:22-ubi9"}}
    - {<<: *nodejs, name: "22-ubi8", from: {kind: DockerImage, name: "example.test/nodejs:22-ubi8"}}
    - {<<: *nodejs, name: "20-ubi9", from: {kind: DockerImage, name: "example.test/nodejs:20-ubi9"}}
    - {<<: *nodejs, name: "20-ubi9-minimal", from: {kind: DockerImage, name: "example.test/nodejs:20-ubi9-minimal"}}
    - {<<: *nodejs, name: "20-ubi8", from: {kind: DockerImage, name: "example.test/nodejs:20-ubi8"}}
    - {<<: *nodejs, name: "20-ubi8-minimal", from: {kind: DockerImage, name: "example.test/nodejs:20-ubi8-minimal"}}
    - {<<: *nodejs, name: "18-ubi9", from: {kind: DockerImage, name: "example.test/nodejs:18-ubi9"}}
    - {<<: *nodejs, name: "18-ubi8", from: {kind: DockerImage, name: "example.test/nodejs:18-ubi8"}}
    - {<<: *nodejs, name: "16-ubi8", from: {kind: DockerImage, name: "example.test/nodejs:16-ubi8"}}
- metadata: {name: perl, namespace: openshift}
  spec:
    tags:
    - &perl
      name: latest
      from: {kind: ImageStreamTag, name: "5.32-ubi9"}
      annotations: {tags: "builder,perl", supports: perl}
      referencePolicy: {type: Local}
    - {<<: *perl, name: "5.32-ubi9", from: {kind: DockerImage, name: "example.test/perl:5.32-ubi9"}}
    - {<<: *perl, name: "5.32-ubi8", from: {kind: DockerImage, name: "example.test/perl:5.32-ubi8"}}
    - {<<: *perl, name: "5.30-ubi8", from: {kind: DockerImage, name: "example.test/perl:5.30-ubi8"}}
    - {<<: *perl, name: "5.26-ubi8", from: {kind: DockerImage, name: "example.test/perl:5.26-ubi8"}}
- metadata: {name: php, namespace: openshift}
  spec:
    tags:
    - &php
      name: latest
      from: {kind: ImageStreamTag, name: "8.2-ubi9"}
      annotations: {tags: "builder,php", supports: php}
      referencePolicy: {type: Local}
    - {<<: *php, name: "8.2-ubi9", from: {kind: DockerImage, name: "example.test/php:8.2-ubi9"}}
    - {<<: *php, name: "8.3-ubi9", from: {kind: DockerImage, name: "example.test/php:8.3-ubi9"}}
    - {<<: *php, name: "8.2-ubi8", from: {kind: DockerImage, name: "example.test/php:8.2-ubi8"}}
    - {<<: *php, name: "8.1-ubi9", from: {kind: DockerImage, name: "example.test/php:8.1-ubi9"}}
    - {<<: *php, name: "8.0-ubi9", from: {kind: DockerImage, name: "example.test/php:8.0-ubi9"}}
    - {<<: *php, name: "8.0-ubi8", from: {kind: DockerImage, name: "example.test/php:8.0-ubi8"}}
    - {<<: *php, name: "7.4-ubi8", from: {kind: DockerImage, name: "example.test/php:7.4-ubi8"}}
- metadata: {name: python, namespace: openshift}
  spec:
    tags:
    - &python
      name: latest
      from: {kind: ImageStreamTag, name: "3.12-ubi9"}
      annotations: {tags: "builder,python", supports: python}
      referencePolicy: {type: Local}
    - {<<: *python, name: "3.12-ubi9", from: {kind: DockerImage, name: "example.test/python:3.12-ubi9"}}
    - {<<: *python, name: "3.12-ubi8", from: {kind: DockerImage, name: "example.test/python:3.12-ubi8"}}
    - {<<: *python, name: "3.11-ubi9", from: {kind: DockerImage, name: "example.test/python:3.11-ubi9"}}
    - {<<: *python, name: "3.11-ubi8", from: {kind: DockerImage, name: "example.test/python:3.11-ubi8"}}
    - {<<: *python, name: "3.9-ubi9", from: {kind: DockerImage, name: "example.test/python:3.9-ubi9"}}
    - {<<: *python, name: "3.9-ubi8", from: {kind: DockerImage, name: "example.test/python:3.9-ubi8"}}
    - {<<: *python, name: "3.8-ubi8", from: {kind: DockerImage, name: "example.test/python:3.8-ubi8"}}
    - {<<: *python, name: "3.6-ubi8", from: {kind: DockerImage, name: "example.test/python:3.6-ubi8"}}
- metadata: {name: ruby, namespace: openshift}
  spec:
    tags:
    - &ruby
      name: latest
      from: {kind: ImageStreamTag, name: "3.3-ubi9"}
      annotations: {tags: "builder,ruby", supports: ruby}
      referencePolicy: {type: Local}
    - {<<: *ruby, name: "3.3-ubi9", from: {kind: DockerImage, name: "example.test/ruby:3.3-ubi9"}}
    - {<<: *ruby, name: "3.3-ubi8", from: {kind: DockerImage, name: "example.test/ruby:3.3-ubi8"}}
    - {<<: *ruby, name: "3.1-ubi9", from: {kind: DockerImage, name: "example.test/ruby:3.1-ubi9"}}
    - {<<: *ruby, name: "3.1-ubi8", from: {kind: DockerImage, name: "example.test/ruby:3.1-ubi8"}}
    - {<<: *ruby, name: "3.0-ubi9", from: {kind: DockerImage, name: "example.test/ruby:3.0-ubi9"}}
    - {<<: *ruby, name: "3.0-ubi8", from: {kind: DockerImage, name: "example.test/ruby:3.0-ubi8"}}
    - {<<: *ruby, name: "2.5-ubi8", from: {kind: DockerImage, name: "example.test/ruby:2.5-ubi8"}}
- metadata: {name: mariadb, namespace: openshift}
  spec:
    tags:
    - &mariadb
      name: latest
      from: {kind: ImageStreamTag, name: "10.11-el9"}
      annotations: {tags: "database,mariadb"}
      referencePolicy: {type: Local}
    - {<<: *mariadb, name: "10.11-el10", from: {kind: DockerImage, name: "example.test/mariadb:10.11-el10"}}
    - {<<: *mariadb, name: "10.11-el9", from: {kind: DockerImage, name: "example.test/mariadb:10.11-el9"}}
    - {<<: *mariadb, name: "10.11-el8", from: {kind: DockerImage, name: "example.test/mariadb:10.11-el8"}}
    - {<<: *mariadb, name: "10.5-el9", from: {kind: DockerImage, name: "example.test/mariadb:10.5-el9"}}
    - {<<: *mariadb, name: "10.5-el8", from: {kind: DockerImage, name: "example.test/mariadb:10.5-el8"}}
    - {<<: *mariadb, name: "10.3-el8", from: {kind: DockerImage, name: "example.test/mariadb:10.3-el8"}}
    - {<<: *mariadb, name: "10.3", from: {kind: DockerImage, name: "example.test/mariadb:10.3"}}
- metadata: {name: mysql, namespace: openshift}
  spec:
    tags:
    - &mysql
      name: latest
      from: {kind: ImageStreamTag, name: "8.0-el9"}
      annotations: {tags: "mysql"}
      referencePolicy: {type: Local}
    - {<<: *mysql, name: "8.0-el9", from: {kind: DockerImage, name: "example.test/mysql:8.0-el9"}}
    - {<<: *mysql, name: "8.4-el10", from: {kind: DockerImage, name: "example.test/mysql:8.4-el10"}}
    - {<<: *mysql, name: "8.4-el9", from: {kind: DockerImage, name: "example.test/mysql:8.4-el9"}}
    - {<<: *mysql, name: "8.0-el8", from: {kind: DockerImage, name: "example.test/mysql:8.0-el8"}}
    - {<<: *mysql, name: "8.0-el7", from: {kind: DockerImage, name: "example.test/mysql:8.0-el7"}}
    - {<<: *mysql, name: "8.0", from: {kind: DockerImage, name: "example.test/mysql:8.0"}}
- metadata: {name: postgresql, namespace: openshift}
  spec:
    tags:
    - &postgresql
      name: latest
      from: {kind: ImageStreamTag, name: "15-el9"}
      annotations: {tags: "database,postgresql"}
      referencePolicy: {type: Local}
    - {<<: *postgresql, name: "15-el9", from: {kind: DockerImage, name: "example.test/postgresql:15-el9"}}
    - {<<: *postgresql, name: "16-el9", from: {kind: DockerImage, name: "example.test/postgresql:16-el9"}}
    - {<<: *postgresql, name: "16-el8", from: {kind: DockerImage, name: "example.test/postgresql:16-el8"}}
    - {<<: *postgresql, name: "15-el8", from: {kind: DockerImage, name: "example.test/postgresql:15-el8"}}
    - {<<: *postgresql, name: "13-el9", from: {kind: DockerImage, name: "example.test/postgresql:13-el9"}}
    - {<<: *postgresql, name: "13-el8", from: {kind: DockerImage, name: "example.test/postgresql:13-el8"}}
    - {<<: *postgresql, name: "12-el8", from: {kind: DockerImage, name: "example.test/postgresql:12-el8"}}
    - {<<: *postgresql, name: "12", from: {kind: DockerImage, name: "example.test/postgresql:12"}}
    - {<<: *postgresql, name: "10-el8", from: {kind: DockerImage, name: "example.test/postgresql:10-el8"}}
    - {<<: *postgresql, name: "10", from: {kind: DockerImage, name: "example.test/postgresql:10"}}
- metadata: {name: redis, namespace: openshift}
  spec:
    tags:
    - &redis
      name: latest
      from: {kind: ImageStreamTag, name: "7-el9"}
      annotations: {tags: "redis"}
      referencePolicy: {type: Local}
    - {<<: *redis, name: "7-el9", from: {kind: DockerImage, name: "example.test/redis:7-el9"}}
    - {<<: *redis, name: "6-el9", from: {kind: DockerImage, name: "example.test/redis:6-el9"}}
    - {<<: *redis, name: "6-el8", from: {kind: DockerImage, name: "example.test/redis:6-el8"}}
    - {<<: *redis, name: "6-el7", from: {kind: DockerImage, name: "example.test/redis:6-el7"}}
