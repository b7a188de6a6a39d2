FROM node:22-slim AS page
WORKDIR /source/frontend
COPY frontend/package.json frontend/package-lock.json ./
RUN npm ci --ignore-scripts --include=dev --no-audit --no-fund
COPY frontend ./
RUN npm run build

FROM python:3.11-slim
# PyPI's torch is the CUDA build, which is gigabytes larger. The GPU worker asks for it.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore
WORKDIR /source
COPY constraints.txt ./
RUN pip install --constraint constraints.txt --no-deps --index-url "$TORCH_INDEX" torch
COPY pyproject.toml hatch_build.py README.md ./
COPY migrations migrations
COPY backend backend
COPY worker worker
COPY --from=page /source/backend/glitchscope/static backend/glitchscope/static
RUN pip install --constraint constraints.txt .

RUN useradd --uid 1000 --create-home glitchscope \
    && install --directory --owner glitchscope /var/lib/glitchscope
USER 1000
WORKDIR /home/glitchscope
ENV GLITCHSCOPE_HOME=/var/lib/glitchscope NUMBA_CACHE_DIR=/home/glitchscope/numba
# Have numba compile UMAP now, rather than in the middle of the first run.
RUN python -m glitchscope_worker.science.mapping
EXPOSE 8000
CMD ["glitchscope", "serve", "--host", "0.0.0.0"]
