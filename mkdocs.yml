# `mkdocs serve` shows the manual in a browser, and `mkdocs build` writes it to site/.
site_name: ocflogic
strict: true
use_directory_urls: false
hooks: [tools/site_hooks.py]
extra_css: [wide.css]
watch: [ocflogic, README.md]

validation:
  anchors: warn
  unrecognized_links: warn

# A page that is not listed goes to the end of its section. The hooks fill in the API.
nav:
  - Home: index.md
  - Tutorials:
      - tutorial.md
      - tutorials/modelling.md
      - tutorials/agents.md
      - from-elsewhere.md
      - extending.md
  - Reference:
      - language.md
      - scripts.md
      - rankings.md
      - networks.md
      - operators.md
      - c-revision.md
      - postulates.md
      - inference.md
      - learning.md
      - papers-agents.md
      - features.md
      - recognition.md
      - file-formats.md
      - writing-files.md
      - limits.md
  - API: []
  - Performance:
      - performance.md
  - Internals:
      - architecture.md
      - searching.md
      - c-inference.md
  - Changelog: changelog.md

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.tabs, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_section_style: list
            docstring_options:
              warn_missing_types: false
              returns_named_value: false
              returns_multiple_items: false
            filters: ["!^_"]
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            signature_crossrefs: true
