# One Kafka and any number of workers: docker compose up --scale worker=3
name: photolore

services:
  kafka:
    image: apache/kafka:4.1.0
    restart: unless-stopped
    ports:
      - 127.0.0.1:9092:9092
    volumes:
      - kafka:/var/lib/kafka/data
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # Clients are told where to connect, and that differs for the host and for the workers.
      KAFKA_LISTENERS: HOST://:9092,WORKERS://:19092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,WORKERS://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,WORKERS:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: WORKERS
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      # An oversized event must get in, for a worker to reject it with a reason.
      KAFKA_MESSAGE_MAX_BYTES: 8388608
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "127.0.0.1:9092"]
      interval: 15s
      timeout: 15s
      start_period: 1m

  worker:
    build: .
    restart: unless-stopped
    stop_grace_period: 1m
    depends_on:
      kafka:
        condition: service_healthy
    # A free port for each replica: docker compose port --index 1 worker 6066
    ports:
      - 127.0.0.1::6066
    # With no name, each replica gets a volume of its own. Workers cannot share a state.
    volumes:
      - /data
    environment:
      PHOTOLORE_BROKER: kafka:19092
      # These pass through from your shell or .env, when set.
      PHOTOLORE_TOKEN:
      PHOTOLORE_VOCABULARY:
      PHOTOLORE_METHOD:
      PHOTOLORE_PREFIX:
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:6066/ready')"]
      interval: 10s
      timeout: 5s
      start_period: 5m

volumes:
  kafka:
