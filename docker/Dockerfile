# One image for the site, the workers and the command line. From the repository's root:
#   docker build -f docker/Dockerfile -t scout .
FROM python:3.11-slim-bookworm AS build

RUN pip install --no-cache-dir uv==0.14.0
ENV UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /app
# Dependencies come first, so that a change to the source does not install them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project
COPY . .
RUN uv sync --frozen --no-dev

FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends libegl1 libgl1 libgl1-mesa-dri sweethome3d-furniture \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --create-home scout && install -d -m 700 -o scout -g scout /data
COPY --from=build /app /app
# /app belongs to root, so the compiled renderer is kept with the state.
ENV PATH=/app/.venv/bin:$PATH SCOUT_HOME=/data NUMBA_CACHE_DIR=/data/numba PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
ENTRYPOINT ["scout"]
CMD ["serve"]
