# One image for the API and for the workers. Any Debian 12 or later, or Ubuntu 24.04 or later, can be the base.
ARG BASE_IMAGE=debian:bookworm-slim
FROM ${BASE_IMAGE}

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        bubblewrap ca-certificates curl libseccomp2 octave python3-venv redis-server \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home bellmark \
    && install --directory --owner bellmark --mode 700 /data \
    && python3 -m venv /opt/bellmark
ENV PATH=/opt/bellmark/bin:$PATH BELLMARK_DATA=/data LANG=C.UTF-8

# The libraries come first, so that a change to Bellmark does not install them again.
# EXTRA_PACKAGES is handed to pip: "torch" for deep-learning specs, and whatever else a spec lets students import.
ARG EXTRA_PACKAGES=torch
COPY pyproject.toml constraints.txt /src/
RUN cd /src \
    && python -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")' \
        > requirements.txt \
    && pip install --no-cache-dir --constraint constraints.txt --requirement requirements.txt ${EXTRA_PACKAGES}

COPY . /src/
RUN pip install --no-cache-dir --no-deps /src && rm -r /src

USER bellmark
WORKDIR /data
EXPOSE 8000
CMD ["bellmark", "serve", "--host", "0.0.0.0"]
