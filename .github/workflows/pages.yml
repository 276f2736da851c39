# Publishes the Lesson on GitHub Pages. See "The Lesson with no server" in docs/hosting.md.
name: Publish the lesson

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: pages

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install rnnviz, with PyTorch's build for the CPU
        run: pip install -r deploy/requirements.txt .
      - name: Build the site
        env:
          APP: ${{ vars.RNNVIZ_APP }}
        run: rnnviz site public ${APP:+--app "$APP"}
      - uses: actions/upload-pages-artifact@v3
        with:
          path: public

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.publish.outputs.page_url }}
    steps:
      - id: publish
        uses: actions/deploy-pages@v4
