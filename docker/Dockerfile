# One image for the site, the workers and the command line. From the repository's root:
#   docker build -f docker/Dockerfile -t scout .
# The full image has a compiler, for a library that has no wheel for this processor.
FROM python:3.11-bookworm AS build

RUN pip install --no-cache-dir uv==0.14.0
ENV UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /app
# Dependencies come first, so that a change to the source does not install them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project
COPY . .
RUN uv sync --frozen --no-dev --no-editable

FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends curl libegl1 libgl1 libgl1-mesa-dri sweethome3d-furniture \
    && rm -rf /var/lib/apt/lists/*
# NVIDIA's container toolkit brings the driver, but not always the file by which EGL finds it.
RUN echo '{"file_format_version": "1.0.0", "ICD": {"library_path": "libEGL_nvidia.so.0"}}' \
    > /usr/share/glvnd/egl_vendor.d/10_nvidia.json
RUN useradd --uid 10001 --home-dir /cache scout && install -d -m 700 -o scout -g scout /data /cache
COPY --from=build /app/.venv /app/.venv
# The renderer is compiled for the processor that runs it, at the first start, and kept in /cache.
ENV PATH=/app/.venv/bin:$PATH SCOUT_HOME=/data HOME=/cache NUMBA_CACHE_DIR=/cache/numba PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data /cache
ENTRYPOINT ["scout"]
CMD ["--help"]
