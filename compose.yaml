# JobCache behind TLS, with PostgreSQL and a bucket. docs/deployment.md says how to start it.
name: jobcache

x-bucket-key: &bucket-key
  AWS_ACCESS_KEY_ID: jobcache
  AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?set it in .env, to the output of openssl rand -hex 32}

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # it rotates its files

x-jobcache: &jobcache
  <<: *service
  build:
    context: .
    args:
      EXTRAS: ${EXTRAS:-}
  env_file: .env # any further setting
  environment:
    <<: *bucket-key
    AWS_DEFAULT_REGION: us-east-1
    AWS_ENDPOINT_URL: http://s3:8333
    DATABASE_URL: postgres://jobcache:${POSTGRES_PASSWORD:?set it in .env}@postgres/jobcache
    JOBCACHE_BIND: 0.0.0.0
    JOBCACHE_EVIDENCE_URL: s3://evidence
    JOBCACHE_HOME: /data
    JOBCACHE_LOG_FORMAT: json
    JOBCACHE_PRIVATE_BUCKET: "true" # devices upload through the web server
    JOBCACHE_PUBLIC_URL: https://${DOMAIN:?set it in .env, such as jobs.example.ch}
    JOBCACHE_SECRET_KEY: ${JOBCACHE_SECRET_KEY:?set it in .env, to the output of openssl rand -hex 32}
    # The web server has no published port, so only this file's containers can reach it.
    JOBCACHE_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  depends_on:
    postgres:
      condition: service_healthy
    s3:
      condition: service_healthy

services:
  web:
    <<: *jobcache
    command: [up, --role, web]

  worker:
    <<: *jobcache
    command: [up, --role, worker]

  proxy:
    <<: *service
    image: caddy:2.11
    command: [caddy, reverse-proxy, --from, "${DOMAIN}", --to, "web:8000"]
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]
    depends_on: [web]

  postgres:
    <<: *service
    image: postgres:15
    environment:
      POSTGRES_USER: jobcache
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    shm_size: 256mb
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=jobcache]
      interval: 5s
      start_period: 1m

  s3:
    <<: *service
    image: chrislusf/seaweedfs:4.18
    # Its other servers ask for no key, so they listen only inside the container.
    command: >-
      server -s3 -ip=127.0.0.1 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
      -master.volumePreallocate=false
    environment: *bucket-key
    volumes: [evidence:/data]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      start_period: 1m

volumes:
  certificates:
  evidence:
  postgres:
