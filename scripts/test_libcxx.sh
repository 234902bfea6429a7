#!/usr/bin/env bash
# Builds with Clang and libc++, as on macOS, and runs the tests. Arguments go to ctest.
# Debian's FlatBuffers is for libstdc++, so it is built again from Debian's source.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$PWD/build/libcxx

scripts/packages.sh clang-22 dpkg-dev libc++-22-dev libc++abi-22-dev
export CC=clang-22 CXX=clang++-22 CXXFLAGS=-stdlib=libc++
if [[ ! -d $work/prefix ]]; then
  mkdir -p "$work/sources/lists/partial"
  (
    cd "$work/sources"
    # shellcheck disable=SC2016 # apt expands these
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Origin: Debian' |
      sort -u >sources.list
    apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-
      -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD")
    "${apt[@]}" update
    "${apt[@]}" source flatbuffers
    cmake -S flatbuffers-*/ -B built -G Ninja -D CMAKE_CXX_FLAGS="$CXXFLAGS -w -O1 -fPIC" \
      -DFLATBUFFERS_BUILD_{FLATC,FLATHASH,TESTS}=OFF
    cmake --build built
    cmake --install built --prefix "$work/partial"
  ) >&2
  mv "$work/partial" "$work/prefix"
fi

cmake --preset release -B "$work/build" -D CMAKE_PREFIX_PATH="$work/prefix" -D FLATC=/usr/bin/flatc >&2
cmake --build "$work/build" --target all tests --parallel "$(nproc)" >&2
ctest --test-dir "$work/build" --output-on-failure --parallel "$(nproc)" "$@"
