#!/bin/sh
# Stands in for a secret store and an identity provider. Needs kubectl and openssl.
set -eu

secret() { kubectl -n curfew-trial create secret generic "$@"; }
base64url() { openssl base64 -A | tr '+/' '-_' | tr -d '='; }
key=$(mktemp)
trap 'rm -f "$key"' EXIT

case "${1:-} $#" in
  "secrets 1")
    secret postgres --from-literal=password="$(openssl rand -hex 16)"
    for service in orders payments; do
      secret "$service-database" --from-literal=url="postgresql://postgres:5432/$service" \
        --from-literal=username="$service" --from-literal=password="$(openssl rand -hex 16)"
    done
    token=$(openssl rand -hex 32)
    secret service-tokens --from-literal=send="$token" --from-literal=accept="$token"
    openssl genrsa -out "$key" 2048
    secret trial-key --from-literal=public.pem="$(openssl rsa -in "$key" -pubout 2>/dev/null)"
    secret trial-signing-key --from-file=private.pem="$key"
    ;;
  "token 2" | "token 3")
    kubectl -n curfew-trial get secret trial-signing-key -o 'go-template={{index .data "private.pem" | base64decode}}' >"$key"
    now=$(date +%s)
    claims=$(printf '{"iss":"curfew-trial","aud":"curfew","sub":"%s","groups":[%s],"iat":%d,"exp":%d}' \
      "$2" "${3:+\"$3\"}" "$now" $((now + 3600)))
    unsigned=$(printf '{"alg":"RS256","typ":"JWT"}' | base64url).$(printf %s "$claims" | base64url)
    echo "$unsigned.$(printf %s "$unsigned" | openssl dgst -sha256 -sign "$key" | base64url)"
    ;;
  *)
    echo "usage: $0 secrets | token CALLER [ROLE]" >&2
    exit 2
    ;;
esac
