# A shop's assistant behind both example filters, and a plain one beside it. docs/filters.md says how to run it.
stages:
  - {stage_id: 0, backend: {name: onnx.whisper.v1}}
  - {stage_id: 2, backend: {name: llamacpp.text.v1}}
  - {stage_id: 3, backend: {name: onnx.piper.v1}}
  - {stage_id: 4, backend: {name: external.filter.v1, at: before_thinker}, endpoint: "127.0.0.1:9101"}
  - {stage_id: 5, backend: {name: external.filter.v1, at: before_thinker}, endpoint: "127.0.0.1:9102"}
pipelines:
  - {name: shop, stages: [0, 4, 5, 2, 3], sampling: {temperature: 0}}
  - {name: plain, stages: [0, 2, 3]}
