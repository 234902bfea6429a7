#!/usr/bin/env bash
# Installs the Debian packages that are missing: those that the build needs, and any that are
# named as arguments. On a system without apt it does nothing, and CMake says what it lacks.
set -euo pipefail

wanted=(
  ccache cmake g++ gcc ninja-build pkg-config
  flatbuffers-compiler libcxxopts-dev libflatbuffers-dev libfmt-dev libhwy-dev
  libsleef-dev nlohmann-json3-dev
  doctest-dev libgmp-dev libmpfr-dev python3
  "$@"
)

command -v apt-get >/dev/null || exit 0
missing=()
for package in "${wanted[@]}"; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null || true)
  [[ $status == installed* ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

echo "Installing ${missing[*]}" >&2
as_root=()
((EUID == 0)) || as_root=(sudo)
[[ ${missing[*]} != *:arm64* ]] || "${as_root[@]}" dpkg --add-architecture arm64
"${as_root[@]}" apt-get update -qq >&2
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2
