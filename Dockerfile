FROM python:3.11-slim-bookworm AS build
# Any of: browser embeddings cockroach
ARG EXTRAS=""
ENV UV_PROJECT_ENVIRONMENT=/opt/jobcache UV_PYTHON_DOWNLOADS=never UV_NO_CACHE=1
RUN pip install --no-cache-dir uv==0.14.0
WORKDIR /src
# The libraries first, so that a change of the code leaves their layer alone.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project $(for e in $EXTRAS; do echo "--extra=$e"; done)
COPY . .
RUN uv sync --frozen --no-dev --no-editable --inexact

FROM python:3.11-slim-bookworm
ARG EXTRAS=""
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        tini tesseract-ocr tesseract-ocr-deu tesseract-ocr-fra tesseract-ocr-ita \
        $(case "$EXTRAS" in *browser*) echo chromium ;; esac) \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --home-dir /data jobcache \
    && install -d -o jobcache -g jobcache -m 700 /data
COPY --from=build /opt/jobcache /opt/jobcache
ENV PATH=/opt/jobcache/bin:$PATH JOBCACHE_HOME=/data JOBCACHE_BIND=0.0.0.0
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=25s --start-period=2m CMD ["jobcache", "health"]
# tini collects the orphans of a killed worker, which would else still look alive.
ENTRYPOINT ["tini", "--", "jobcache"]
CMD ["up"]
