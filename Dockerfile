FROM python:3.13-slim AS build
WORKDIR /source
COPY pyproject.toml README.md ./
COPY fakeapi fakeapi
COPY controllers controllers
# `--build-arg EXTRAS=[cel]` adds CEL validation rules, and about 60 MB.
ARG EXTRAS=""
RUN python -m venv --without-pip /opt/fakeapi && python -m pip --python /opt/fakeapi/bin/python install --no-cache-dir ".$EXTRAS"

FROM python:3.13-slim
COPY --from=build /opt/fakeapi /opt/fakeapi
# A new named volume takes its owner and mode from this folder. Any user may write here, so that `--user` works.
RUN install -d -m 1777 -o 65532 -g 65532 /var/lib/fakeapi
ENV PATH=/opt/fakeapi/bin:$PATH
ENV KUBECONFIG=/var/lib/fakeapi/kubeconfig
USER 65532:65532
EXPOSE 6443
# The kubeconfig appears once the cluster is ready. The check goes to the local port, whatever --advertise says.
HEALTHCHECK --interval=2s --timeout=30s --start-period=60s CMD ["python", "-c", "from fakeapi.cli.connection import connect; connect(url='https://127.0.0.1:6443').request('GET', '/fakeapi/v1/clock')"]
ENTRYPOINT ["fakeapi", "serve", "--host", "0.0.0.0", "--port", "6443", "--kubeconfig", "/var/lib/fakeapi/kubeconfig"]
