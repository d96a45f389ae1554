"""Words that stand in each other's place, which a small model often does not know.

A name with a capital is also an everyday word, and counts only when it is written so.
"""

import re
from functools import lru_cache
from typing import NamedTuple

# A project has one of each at a time, so a note that names another may tell of a change.
_TOOLS = """
travis, jenkins, circleci, circle ci, github actions, gitlab ci, buildkite, teamcity, azure pipelines, Drone, Woodpecker
postgres, postgresql, mysql, mariadb, sqlite, mongodb, mongo, dynamodb, cockroachdb, cassandra, sql server, Oracle
redis, memcached, valkey, hazelcast
rabbitmq, kafka, nats, sqs, pulsar, activemq, pub/sub, kinesis, redis streams
celery, rq, sidekiq, resque, bullmq, dramatiq, arq, huey, Temporal
elasticsearch, opensearch, solr, meilisearch, typesense, algolia
npm, yarn, pnpm, Bun
pip, poetry, uv, pipenv, pdm, conda, Hatch
make build, makefile, cmake, meson, bazel, gradle, maven, justfile, taskfile
webpack, vite, esbuild, rollup, Parcel, turbopack, rspack
pytest, unittest, jest, vitest, mocha, jasmine, rspec, minitest, junit, testng
cypress, playwright, selenium, puppeteer
flake8, pylint, ruff, eslint, biome, tslint, oxlint, Black, yapf, prettier, isort
mypy, pyright, pyre
sphinx, mkdocs, docusaurus, Hugo, jekyll, vitepress, gitbook
django, flask, fastapi, Express, fastify, nestjs, Rails, laravel, spring boot
React, vue, angular, svelte, preact, htmx, jquery
redux, zustand, mobx, pinia, vuex, jotai
tailwind, Bootstrap, sass, scss, styled-components, css modules
sqlalchemy, prisma, drizzle, typeorm, sequelize, hibernate, gorm, sqlc
alembic, flyway, liquibase, Goose
Requests, httpx, aiohttp, urllib3, axios
gunicorn, uvicorn, uwsgi, hypercorn, Puma, Unicorn
nginx, Apache, caddy, traefik, haproxy, Envoy
aws, gcp, google cloud, azure, heroku, fly.io, vercel, netlify, digitalocean, hetzner, Render, Railway, github pages
kubernetes, k8s, Nomad, ecs, fargate, Swarm, cloud run, docker compose
docker, podman, containerd, buildah, kaniko
docker hub, ghcr, ecr, gcr, Quay, Harbor, artifactory
terraform, opentofu, pulumi, cloudformation, cdk, ansible, Chef, Puppet
s3, gcs, minio, r2, backblaze, blob storage
cloudflare, fastly, cloudfront, akamai
prometheus, datadog, new relic, grafana, cloudwatch, honeycomb, splunk, loki, papertrail, jaeger, zipkin
sentry, rollbar, bugsnag, crashlytics, glitchtip
pagerduty, opsgenie, victorops
Vault, secrets manager, 1password, doppler, sops, parameter store
auth0, okta, keycloak, cognito, Clerk
stripe, paypal, adyen, braintree, Paddle, mollie
sendgrid, mailgun, ses, postmark, mailchimp, Resend
twilio, vonage, messagebird
launchdarkly, Unleash, flagsmith
airflow, dagster, Prefect, luigi
snowflake, bigquery, redshift, clickhouse, databricks, duckdb
pandas, polars
pytorch, tensorflow, jax
github, gitlab, bitbucket, gitea, forgejo
jira, Linear, trello, asana, youtrack, github issues
Slack, discord, microsoft teams, mattermost, zulip
confluence, Notion, google docs
dependabot, Renovate
ubuntu, debian, alpine, centos, fedora, distroless
REST, grpc, graphql, soap
json, yaml, toml, xml, csv, parquet, protobuf, avro, msgpack
gzip, zstd, brotli, lz4, Snappy
bcrypt, argon2, argon2id, scrypt, pbkdf2, md5, sha-1, sha-256
MIT, apache-2.0, gpl, agpl, bsd, mpl
"""
# Two amounts of one sort may be two values of one setting.
_UNITS = """
ms, milliseconds?, secs?, seconds?, mins?, minutes?, hours?, days?, weeks?, fortnight, months?, years?, hourly, daily, \
nightly, weekly, monthly, quarterly, yearly
bytes, [kmgt]i?b, kilobytes?, megabytes?, gigabytes?, terabytes?
(?:mon|tues|wednes|thurs|fri|satur|sun)days?, weekends?, weekdays?
utc, midnight, noon, o'clock, [ap]m
percent, euros?, dollars?, pounds?, cents?
"""
# A project has all of each at once, so notes that name different ones are about different things.
_SUBJECTS = """
staging, production, prod, development, dev, local, locally, sandbox, preview, canary, qa
ios, android, web, desktop, mobile, linux, Windows, macos
reads?, writes?, uploads?, downloads?, imports?, exports?
inbound, outbound, incoming, outgoing, internal, external, public, private
frontend, front end, backend, back end, client, server
primary, replicas?, standby, secondary
free, paid, pro, premium, enterprise, basic, trial
unit, integration, e2e, end-to-end, smoke
eu, US, uk, europe, european, asia, apac
minimum, min, maximum, max
admins?, guests?, staff, anonymous, customers?
"""
SORTS = TOOL, UNIT, SUBJECT = range(3)
_GROUPS = [
    (sort, line.split(", "))
    for sort, text in zip(SORTS, (_TOOLS, _UNITS, _SUBJECTS), strict=True)
    for line in text.strip().splitlines()
]
_NAMES = sorted(((name, group) for group, (_, names) in enumerate(_GROUPS) for name in names), key=lambda n: -len(n[0]))
_OPENING = re.compile(r"(?<![A-Za-z])(?=(\S.?))")
_PLAINLY_BEGUN = re.compile(r"\w\w(?![?*])")


class Alternative(NamedTuple):
    start: int
    end: int
    sort: int
    group: int
    name: str


def alternatives_in(text: str) -> list[Alternative]:
    named: list[Alternative] = []
    for opening in _OPENING.finditer(text):
        pattern, names = _beginning_with(opening[1].lower())
        if (not named or named[-1].end <= opening.start()) and (found := pattern.match(text, opening.start())):
            name, group = names[(found.lastindex or 0) - 1]
            named.append(Alternative(*found.span(), _GROUPS[group][0], group, name))
    return named


@lru_cache(maxsize=2000)
def _beginning_with(two: str) -> tuple[re.Pattern[str], list[tuple[str, int]]]:
    """One pattern of all the names would take longer than embedding the text."""
    names = [each for each in _NAMES if each[0][:2].lower() == two or not _PLAINLY_BEGUN.match(each[0])]
    either = "|".join(f"((?{'i' * name.islower()}:{name}))" for name, _ in names)
    return re.compile(f"(?:{either})(?![A-Za-z])"), names


def other_tools(text: str) -> list[str]:
    """Those that could be used in the place of any that a text names."""
    named = [each for each in alternatives_in(text) if each.sort == TOOL]
    return sorted({name for each in named for name in _GROUPS[each.group][1]} - {each.name for each in named})
