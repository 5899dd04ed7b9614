FROM python:3.12.11-slim-bookworm

# LightGBM needs OpenMP.
RUN apt-get update && apt-get install --yes --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/* \
    && pip install --no-cache-dir uv==0.14.0 \
    && useradd --create-home --uid 1000 fdp && install --directory --owner fdp --mode 700 /data

WORKDIR /src
COPY pyproject.toml uv.lock README.md ./
COPY fdp fdp
COPY flows flows
COPY sql sql
COPY templates templates
RUN UV_PROJECT_ENVIRONMENT=/opt/fdp uv sync --frozen --no-dev --no-editable --all-extras --no-cache --compile-bytecode

ENV PATH=/opt/fdp/bin:$PATH FDP_HOME=/data
USER fdp
WORKDIR /data
CMD ["fdp", "serve"]
