# The default models, with room for bench/live.py's hundred microphones and with voices for its callers.
gateway: {max_sessions: 128}
stages:
  - backend: {name: onnx.whisper.v1}
  - backend: {name: onnx.idefics3.v1}
  - backend: {name: llamacpp.text.v1}
  - backend:
      name: onnx.piper.v1
      voices: [en_US-ljspeech-medium, en_US-john-medium, en_US-kristin-medium, en_US-bryce-medium, en_US-norman-medium]
