# scripts/site.sh builds this.
site_name: tosaref
site_dir: build/site
use_directory_urls: false
theme:
  name: readthedocs
  highlightjs: false
extra_css: [site.css]
hooks:
  - scripts/site_pages.py
not_in_nav: /operators/*
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - index.md
  - installing.md
  - replacing-arm.md
  - For model authors: [python.md, proving.md, stats.md, quantized-arithmetic.md]
  - For compiler engineers: [compilers.md, targets.md, debugging.md, implementations.md]
  - For hardware verifiers: [conformance.md, testbench.md, datapaths.md, c-and-cpp.md]
  - Reference:
      - commands.md
      - operators/README.md
      - draft.md
      - formats.md
      - mlir.md
      - floating-point.md
      - judging.md
      - verifying.md
      - debugging-reference.md
      - custom-operators.md
      - differences.md
      - performance.md
      - versions.md
      - glossary.md
  - For contributors: [contributing.md, building.md, architecture.md, adding-an-operator.md, testing.md]
