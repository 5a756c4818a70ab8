# Qwen3-VL 8B on two GPUs, from the Dockerfile's CUDA targets. A pod that asks for a GPU gets a whole one. With one card,
# turn on the device plugin's time-slicing, and state context_tokens so that the thinker leaves room for the encoder.
modelCache: {create: true, size: 30Gi}
gateway:
  cpu: 4
  memory: 3Gi
stages:
  vision:
    image: segue/vision-cuda:0.1.0
    cpu: 4
    memory: 5Gi
    extraResources: {nvidia.com/gpu: 1}
    tolerations: &gpu-nodes
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
    backend: {name: llamacpp.mtmd.v1, model: "Qwen/Qwen3-VL-8B-Instruct-GGUF:Q8_0", device: cuda}
  thinker:
    image: segue/thinker-cuda:0.1.0
    cpu: 4
    memory: 8Gi
    extraResources: {nvidia.com/gpu: 1}
    tolerations: *gpu-nodes
    backend: {name: llamacpp.text.v2, model: "Qwen/Qwen3-VL-8B-Instruct-GGUF:Q8_0", device: cuda}
  talker:
    autoscaling: {enabled: true, minReplicas: 2, maxReplicas: 16}
