#!/bin/sh
# Delivers a push as GitHub does, and prints the id of its task, or else the reply. Usage: sh push.sh [ref]
set -eu
. ./.env

body='{"ref":"'${1:-refs/heads/main}'","deleted":false,"after":"4f2a9c1e7b","commits":[{"message":"Add gift cards"},{"message":"Fix the total of an empty basket"}]}'
signature=$(printf %s "$body" | openssl dgst -sha256 -hmac "$PUSH_SECRET" | sed 's/.* //')

curl -sS "${STEPLEDGER_URL:-http://127.0.0.1:7420}/hooks/push" -w '\n' -d "$body" \
  -H 'X-GitHub-Event: push' -H "X-Hub-Signature-256: sha256=$signature" | sed 's/^{"id":"\(.*\)"}$/\1/'
