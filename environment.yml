# All that the build and the tests need, from conda-forge. See docs/building.md.
name: tosaref
channels:
  - conda-forge
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake>=3.25
  - ninja
  - pkg-config
  - cxxopts
  - flatbuffers
  - fmt
  - libhwy
  - nlohmann_json
  - sleef
  # The tests.
  - doctest
  - gmp
  - mpfr
  - python
