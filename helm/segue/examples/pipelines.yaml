# Two pipelines with different thinkers share a transcriber and a talker. One has a filter of your own before its
# thinker. Teams' keys are under `keys.yaml` in the Secret `segue-teams`.
keysFileSecret: segue-teams
pipelines:
  - name: support
    stages: [transcriber, redactor, support-thinker, talker]
    system_prompt: You answer for the shop.
    sampling: {temperature: 0.2}
  - name: guide
    stages: [transcriber, vision, thinker, talker]
stages:
  support-thinker:
    role: thinker
    memory: 1536Mi
    backend: {name: llamacpp.text.v1, model: HuggingFaceTB/SmolVLM-500M-Instruct, context_tokens: 4096}
  redactor:
    role: filter
    image: registry.example.com/redactor:1.0
    port: 9090
    cpu: 0.5
    memory: 256Mi
    autoscaling: {enabled: true, minReplicas: 2}
    backend: {name: external.filter.v1, at: before_thinker}
