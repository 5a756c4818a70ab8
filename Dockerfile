# A target for each service: gateway, transcriber, vision, thinker and talker, and each stage again with -cuda.
#   docker build --target thinker --tag segue/thinker:0.1.0 .

# Any Debian or Ubuntu image with Java 25 will do; the first needs the JDK and Maven.
ARG BUILD_IMAGE=docker.io/library/maven:3-eclipse-temurin-25
ARG BASE_IMAGE=docker.io/library/eclipse-temurin:25-jre
# The first has nvcc; the second has CUDA's libraries and cuDNN. ONNX Runtime's GPU build links CUDA 12.
ARG CUDA_BUILD_IMAGE=docker.io/nvidia/cuda:12.9.1-devel-ubuntu24.04
ARG CUDA_BASE_IMAGE=docker.io/nvidia/cuda:12.9.1-cudnn-runtime-ubuntu24.04

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.m2 ./segue --version

# The images have no pip, so the transcriber's holds the two models that listen to live sessions.
FROM ${BUILD_IMAGE} AS listening
RUN apt-get update && apt-get install --yes --no-install-recommends python3-pip unzip \
    && pip3 download --no-deps --only-binary=:all: --python-version=3.12 --dest /wheels silero-vad==6.3 pipecat-ai==1.19.0 \
    && unzip -j /wheels/silero_vad-*.whl silero_vad/data/silero_vad_16k_op15.onnx -d /listening \
    && unzip -j /wheels/pipecat_ai-*.whl pipecat/audio/turn/smart_turn/data/smart-turn-v3.2-cpu.onnx -d /listening \
    && chmod --recursive a+rX /listening

FROM ${BASE_IMAGE} AS base
# Native libraries are unpacked under /tmp and the home folder, so with these two volumes the rest can be read-only.
RUN useradd --uid 10001 --user-group --home-dir /tmp --no-create-home segue \
    && install --directory --owner segue /var/cache/segue /var/cache/segue/voices /opt/segue/aot /run/segue/api /run/segue/mesh
COPY --from=build /src/segue /opt/segue/
COPY --from=build /src/scripts/find-jdk.sh /src/scripts/make-keys.sh /opt/segue/scripts/
COPY --from=build /src/target/install/lib/cli /opt/segue/lib/cli
ENV PATH=/opt/segue:$PATH SEGUE_HOME=/var/cache/segue SEGUE_AOT_CACHE=/opt/segue/aot
USER 10001
EXPOSE 8080 9090
ENTRYPOINT ["segue"]

FROM base AS gateway
COPY --from=build /src/target/install/lib/gateway /opt/segue/lib/gateway
RUN segue pull --no-models && find /tmp -mindepth 1 -user segue -delete
CMD ["up", "--config", "/etc/segue/deploy.yaml", "--host", "0.0.0.0"]

# A stage fills its start-up cache by starting once on its default model, which stays out of the image.
# With --build-arg TRAIN=false nothing is downloaded, and the stage starts a few seconds later.

FROM base AS transcriber
COPY --from=build /src/target/install/lib/stage-transcriber /opt/segue/lib/stage-transcriber
COPY --from=listening /listening /opt/segue/listening
ENV SEGUE_LISTENING_MODELS=/opt/segue/listening
ARG TRAIN=true
RUN --mount=type=cache,target=/var/cache/segue,uid=10001 \
    if $TRAIN; then segue pull --stage-id 0 && find /tmp -mindepth 1 -user segue -delete; fi
CMD ["stage", "--stage-id", "0", "--host", "0.0.0.0", "--metrics-port", "8080"]

FROM base AS vision
COPY --from=build /src/target/install/lib/stage-vision /opt/segue/lib/stage-vision
ARG TRAIN=true
RUN --mount=type=cache,target=/var/cache/segue,uid=10001 \
    if $TRAIN; then segue pull --stage-id 1 && find /tmp -mindepth 1 -user segue -delete; fi
CMD ["stage", "--stage-id", "1", "--host", "0.0.0.0", "--metrics-port", "8080"]

FROM base AS thinker
USER 0
RUN apt-get update && apt-get install --yes --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
USER 10001
COPY --from=build /src/target/install/lib/stage-text /opt/segue/lib/stage-text
ARG TRAIN=true
RUN --mount=type=cache,target=/var/cache/segue,uid=10001 \
    if $TRAIN; then segue pull --stage-id 2 && find /tmp -mindepth 1 -user segue -delete; fi
CMD ["stage", "--stage-id", "2", "--host", "0.0.0.0", "--metrics-port", "8080"]

FROM base AS talker
COPY --from=build /src/target/install/lib/stage-talker /opt/segue/lib/stage-talker
ARG TRAIN=true
RUN --mount=type=cache,target=/var/cache/segue,uid=10001 \
    if $TRAIN; then segue pull --stage-id 3 && find /tmp -mindepth 1 -user segue -delete; fi
CMD ["stage", "--stage-id", "3", "--host", "0.0.0.0", "--metrics-port", "8080"]

# The CUDA targets hold their native libraries, so a pod builds and downloads none. They have no start-up caches, since
# filling one takes a GPU.

FROM base AS portable
USER 0
RUN cp --recursive --dereference "$(dirname "$(dirname "$(readlink -f "$(command -v java)")")")" /opt/segue/jre

FROM ${CUDA_BUILD_IMAGE} AS llama-cuda
RUN apt-get update && apt-get install --yes --no-install-recommends cmake ninja-build
COPY --from=portable /opt/segue /opt/segue
# A100, A10 and RTX 30, L4 and RTX 40, H100 and H200. Each takes about 80 minutes of one core, so name only your own.
ARG CUDA_ARCHITECTURES=80,86,89,90
RUN folder=$(JAVA_HOME=/opt/segue/jre /opt/segue/segue engine llama --portable --cuda-architectures "$CUDA_ARCHITECTURES") \
    && mv "$folder" /llama

FROM build AS onnx-cuda
RUN --mount=type=cache,target=/root/.m2 folder=$(./segue engine onnx) && mv "$folder" /onnx

FROM ${CUDA_BASE_IMAGE} AS base-cuda
RUN apt-get update && apt-get install --yes --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /tmp --no-create-home segue \
    && install --directory --owner segue /var/cache/segue
COPY --from=portable /opt/segue /opt/segue
ENV PATH=/opt/segue:$PATH JAVA_HOME=/opt/segue/jre SEGUE_HOME=/var/cache/segue SEGUE_AOT_CACHE=off
USER 10001
EXPOSE 8080 9090
ENTRYPOINT ["segue"]

FROM base-cuda AS thinker-cuda
COPY --from=llama-cuda /llama /opt/segue/llama
COPY --from=build /src/target/install/lib/stage-text /opt/segue/lib/stage-text
ENV SEGUE_LLAMA_LIBRARY=/opt/segue/llama
CMD ["stage", "--stage-id", "2", "--host", "0.0.0.0", "--metrics-port", "8080"]

FROM base-cuda AS vision-cuda
COPY --from=llama-cuda /llama /opt/segue/llama
COPY --from=onnx-cuda /onnx /opt/segue/onnx
COPY --from=build /src/target/install/lib/stage-vision /opt/segue/lib/stage-vision
ENV SEGUE_LLAMA_LIBRARY=/opt/segue/llama SEGUE_ONNX_LIBRARY=/opt/segue/onnx
CMD ["stage", "--stage-id", "1", "--host", "0.0.0.0", "--metrics-port", "8080"]

FROM base-cuda AS transcriber-cuda
COPY --from=onnx-cuda /onnx /opt/segue/onnx
COPY --from=build /src/target/install/lib/stage-transcriber /opt/segue/lib/stage-transcriber
COPY --from=listening /listening /opt/segue/listening
ENV SEGUE_LISTENING_MODELS=/opt/segue/listening
ENV SEGUE_ONNX_LIBRARY=/opt/segue/onnx
CMD ["stage", "--stage-id", "0", "--host", "0.0.0.0", "--metrics-port", "8080"]

FROM base-cuda AS talker-cuda
COPY --from=llama-cuda /llama /opt/segue/llama
COPY --from=onnx-cuda /onnx /opt/segue/onnx
COPY --from=build /src/target/install/lib/stage-talker /opt/segue/lib/stage-talker
ENV SEGUE_LLAMA_LIBRARY=/opt/segue/llama SEGUE_ONNX_LIBRARY=/opt/segue/onnx
CMD ["stage", "--stage-id", "3", "--host", "0.0.0.0", "--metrics-port", "8080"]
