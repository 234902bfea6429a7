#!/usr/bin/env bash
# Leaves a manylinux_2_28 wheel in build/wheel/dist, for the Python that $PYTHON names.
# It needs micromamba: conda-forge has a compiler and libraries for glibc 2.28.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$PWD/build/wheel
machine=$(uname -m)

if [[ ! -d $work/toolchain ]]; then
  platform=linux-${machine/x86_64/64}
  micromamba create --yes --prefix "$work/toolchain" --channel conda-forge \
    "gcc_$platform=13" "gxx_$platform=13" "sysroot_$platform=2.28" \
    cxxopts flatbuffers=2.0.8 fmt=9 libhwy=1.1 nlohmann_json=3 sleef=3.6
fi
rm -rf "$work"/{dist,plain}
"${PYTHON:-python3}" -m venv --clear "$work/tools"
export PATH=$work/tools/bin:$PATH
pip install --quiet auditwheel nanobind patchelf scikit-build-core

# Only the toolchain's own headers and libraries may be found.
export CC=$work/toolchain/bin/$machine-conda-linux-gnu-gcc
export CXX=$work/toolchain/bin/$machine-conda-linux-gnu-g++
export CMAKE_PREFIX_PATH=$work/toolchain
export PKG_CONFIG_LIBDIR=$work/toolchain/lib/pkgconfig
pip wheel --no-build-isolation --no-deps --wheel-dir "$work/plain" \
  --config-settings "build-dir=$work/{wheel_tag}" .

# This copies SLEEF into the wheel, and fails if anything needs a newer system.
LD_LIBRARY_PATH=$work/toolchain/lib auditwheel repair --plat "manylinux_2_28_$machine" --only-plat \
  --wheel-dir "$work/dist" "$work"/plain/*.whl

# pip hides CMake's warning about a licence that it has not found.
pip install --quiet pytest "$work"/dist/*.whl
pytest --quiet -p no:cacheprovider tests/python/test_package.py
