#!/bin/sh
# Runs Maven 3.9 or newer: the installed one if it is new enough, otherwise a copy kept under ~/.m2/wrapper.
set -eu

version=3.9.16
sha512=831a8591fe20c8243b1dbe7d71e3244f31d1665b0804b2e825e38cbbe5ce0cafb8338851f90780735568773e0a6cd07bbec107cda0b896b008b861075358b6f6
kept="$HOME/.m2/wrapper/apache-maven-$version"

# Dev mode is the shop's. This leaves the samples out, each of which would be started after it.
case " $* " in *" quarkus:dev "*) set -- "$@" -DskipTests ;; esac

if command -v mvn >/dev/null 2>&1; then
    case $(mvn --batch-mode --version 2>/dev/null) in
    *"Apache Maven 3."[0-8].*) installed=old ;;
    *) exec mvn "$@" ;;
    esac
fi

if [ ! -x "$kept/bin/mvn" ]; then
    mkdir -p "$HOME/.m2/wrapper"
    work=$(mktemp -d "$HOME/.m2/wrapper/download.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    archive="$work/apache-maven-$version-bin.tar.gz"
    echo "Fetching Maven $version" >&2
    if [ -n "${installed:-}" ]; then
        # An older Maven can fetch the newer one, through whatever mirror it is set up to use.
        (cd "$work" && mvn --batch-mode --quiet org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy \
            "-Dartifact=org.apache.maven:apache-maven:$version:tar.gz:bin" "-DoutputDirectory=$work") >&2
    else
        curl --fail --silent --show-error --location --output "$archive" \
            "https://archive.apache.org/dist/maven/maven-3/$version/binaries/apache-maven-$version-bin.tar.gz"
    fi
    case $(sha512sum "$archive" 2>/dev/null || shasum -a 512 "$archive") in
    "$sha512"*) ;;
    *) echo "The Maven download does not have the expected checksum." >&2 && exit 1 ;;
    esac
    tar -xzf "$archive" -C "$work"
    mv "$work/apache-maven-$version" "$kept"
    rm -rf "$work"
fi
exec "$kept/bin/mvn" "$@"
