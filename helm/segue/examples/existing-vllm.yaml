# The thinker is a small relay to a vLLM that you already run. The Secret `vllm` has its key under `key`.
keys:
  engine: {existingSecret: vllm}
stages:
  vision:
    cpu: 1
    backend: {name: pixels.v1}
  thinker:
    cpu: 1
    memory: 768Mi
    autoscaling: {enabled: true, minReplicas: 2, metric: busy}
    backend:
      name: external.openai.v1
      base_url: http://vllm.inference:8000/v1
      model: Qwen/Qwen2.5-VL-7B-Instruct
      api_key_env: ENGINE_API_KEY
      max_num_seqs: 64
