# The manual as a site: `make site` builds it, and `make serve-site` serves it. It must work offline and from disk.
site_name: Soundstage
site_description: A sandbox for evaluating and training AI agents on replicas of SaaS APIs
site_dir: dist/site
strict: true

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  favicon: assets/icon.svg
  icon:
    logo: material/movie-open-outline
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections
    - navigation.tabs
    - navigation.top
    - search.highlight
    - toc.follow
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: {icon: material/weather-night, name: Switch to dark mode}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: {icon: material/weather-sunny, name: Switch to light mode}

extra_css: [assets/manual.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 4
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}  # as GitHub makes anchors

plugins:
  - search:
      separator: '[\s\-.,:;()\[\]"`/=]+'
  - offline
  - mkdocstrings:
      handlers:
        python:
          paths: [sdk, proxy, replicas, certs, seeds]
          options:
            docstring_section_style: list
            extensions: [ops/site/shared_descriptions.py]
            filters: ["!^_"]
            heading_level: 3
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_attribute_values: false
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            signature_crossrefs: true

hooks:
  - ops/site/command_reference.py
  - ops/site/linked_files.py
  - ops/site/search_from_disk.py

watch: [examples, CHANGELOG.md, CONTRIBUTING.md]

# ops/site/linked_files.py makes the pages under files/.
not_in_nav: /files/
nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - Concepts: concepts.md
  - Guides:
      - Evaluate an agent:
          - Running agents: running.md
          - Benchmarks: benchmarks.md
          - The seal: sealing.md
          - The Python SDK: python.md
          - Agent frameworks: integrations.md
          - Coding agents: coding-agents.md
          - MCP: mcp.md
          - The TypeScript SDK: typescript.md
          - Moving from Agent-Diff: from-agent-diff.md
      - Write tasks:
          - Tasks: tasks.md
          - Rewards that cannot be gamed: rewards.md
          - Templates: templates.md
          - People, time and faults: world.md
          - Stubs: stubs.md
          - Tasks on mail: mail.md
          - Tasks on sheets and documents: files.md
          - The judge: judge.md
          - Generated worlds and tasks: generating.md
      - Guard in CI:
          - Guarding an agent in CI: ci.md
          - The gate: gate.md
          - Bots: bots.md
          - Events: events.md
      - Train:
          - From a score to training: training.md
          - Episodes: episodes.md
          - Trainers: trainers.md
          - Harbor: harbor.md
      - Find why a run failed:
          - Going back over a run: inspecting.md
          - Benchmark results: results.md
          - mitmweb and exports: mitmweb.md
          - Fidelity and gaps: fidelity.md
      - Deploy and scale:
          - Docker: docker.md
          - Your own sandbox: own-sandbox.md
          - A shared server: control-api.md
          - Ray: ray.md
          - The data folder: data-folder.md
      - Extend:
          - Adding a service: adding-a-service.md
          - Architecture: architecture.md
          - Contributing: files/CONTRIBUTING.md
  - Reference:
      - Command line: cli.md
      - Grading: grading.md
      - Python API:
          - The SDK: api.md
          - Integrations and pytest: api-integrations.md
          - Writing a service: api-services.md
          - Writing a family of tasks: api-families.md
      - Services:
          - Slack: slack.md
          - Slack apps: slack-apps.md
          - Slack documents: slack-documents.md
          - Linear: linear.md
          - Gmail, contacts and tasks: gmail.md
          - Drive, Sheets and Docs: drive.md
          - Google Calendar: calendar.md
          - Google sign-in: google-sign-in.md
          - Box: box.md
          - Tested clients: clients.md
      - The project:
          - Examples: files/examples/README.md
          - The company template: files/seeds/soundstage_seeds/company/README.md
          - Limits and security: limits.md
          - Performance: performance.md
          - Changelog: files/CHANGELOG.md
