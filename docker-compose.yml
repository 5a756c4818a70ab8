# docker compose up --build --scale talker=2
# docker compose exec gateway cat /run/segue/api/key    prints the API key, unless you set SEGUE_API_KEY
# The gateway finds a stage's containers by its service's name, also those that are added later.
name: segue

x-service: &service
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: ["/tmp:exec,mode=1777"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  depends_on: {keys: {condition: service_completed_successfully}}

x-config: &config ./examples/compose.yaml:/etc/segue/deploy.yaml:ro

x-stage: &stage
  <<: *service
  volumes: [*config, "models:/var/cache/segue", "mesh-secret:/run/segue/mesh:ro"]
  environment:
    SEGUE_MESH_SECRET_FILE: /run/segue/mesh/key
    HF_TOKEN:
    HF_ENDPOINT:
    # These containers share a host without knowing it, so the thinker must not spin on cores that others need.
    OMP_WAIT_POLICY: passive

services:
  # Makes both keys the first time. They last as long as their volumes.
  keys:
    <<: *service
    build: {context: ., target: gateway}
    restart: "no"
    depends_on: {}
    network_mode: none
    volumes: ["api-key:/run/segue/api", "mesh-secret:/run/segue/mesh"]
    entrypoint: [/opt/segue/scripts/make-keys.sh, /run/segue/api/key, /run/segue/mesh/key]

  gateway:
    <<: *service
    image: segue/gateway:0.1.0
    build: {context: ., target: gateway}
    volumes: [*config, "voices:/var/cache/segue/voices", "api-key:/run/segue/api:ro", "mesh-secret:/run/segue/mesh:ro"]
    environment:
      SEGUE_API_KEY:
      SEGUE_API_KEY_FILE: /run/segue/api/key
      SEGUE_MESH_SECRET_FILE: /run/segue/mesh/key
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:9090:9090"]

  transcriber:
    <<: *stage
    image: segue/transcriber:0.1.0
    build: {context: ., target: transcriber}
    command: stage --config /etc/segue/deploy.yaml --stage-id 0 --host 0.0.0.0 --metrics-port 8080

  vision:
    <<: *stage
    image: segue/vision:0.1.0
    build: {context: ., target: vision}
    command: stage --config /etc/segue/deploy.yaml --stage-id 1 --host 0.0.0.0 --metrics-port 8080

  thinker:
    <<: *stage
    image: segue/thinker:0.1.0
    build: {context: ., target: thinker}
    command: stage --config /etc/segue/deploy.yaml --stage-id 2 --host 0.0.0.0 --metrics-port 8080

  talker:
    <<: *stage
    image: segue/talker:0.1.0
    build: {context: ., target: talker}
    command: stage --config /etc/segue/deploy.yaml --stage-id 3 --host 0.0.0.0 --metrics-port 8080

volumes:
  models:
  voices:
  api-key:
  mesh-secret:
