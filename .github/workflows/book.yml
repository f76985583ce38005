name: Book

on:
  push:
    branches-ignore: [notebooks]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu # the small build of PyTorch

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: |
            3.13
            3.12
            3.11
          cache: pip
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Allow the grading sandbox
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: python run.py test
      - run: python run.py test-install

  windows:
    runs-on: windows-latest
    env:
      PYTHONUTF8: "0" # as on a student's computer
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install ".[plots]" nbclient ipykernel
      - run: lenetbook notebooks "my 노트북"
      - run: jupyter execute "my 노트북/09-c1.ipynb"

  publish:
    if: github.event_name != 'pull_request' && github.ref_name == github.event.repository.default_branch
    needs: [test, windows]
    runs-on: ubuntu-24.04
    concurrency: pages
    permissions:
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - id: pages
        uses: actions/configure-pages@v5
      - name: Install Korean type for the PDF's glossary
        run: sudo apt-get update && sudo apt-get install --yes fonts-noto-cjk
      - run: python run.py pdf
        env:
          BOOK_REPOSITORY: ${{ github.repository }}
          BOOK_URL: ${{ steps.pages.outputs.base_url }}
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/html
      - id: deploy
        uses: actions/deploy-pages@v4
      - name: Push the notebooks for Colab and Binder
        env:
          BOOK_URL: ${{ steps.pages.outputs.base_url }}
        run: |
          wheel=$(basename _build/html/wheel/*.whl)
          git worktree add --orphan -b notebooks "$RUNNER_TEMP/branch"
          cp -r _build/html/notebooks _build/html/assignments LICENSE "$RUNNER_TEMP/branch"
          cd "$RUNNER_TEMP/branch"
          echo "lenetbook[plots] @ ${BOOK_URL%/}/wheel/$wheel" > requirements.txt
          echo "python-3.12" > runtime.txt
          git add --all
          git -c user.name="github-actions[bot]" -c user.email="github-actions[bot]@users.noreply.github.com" \
            commit --message "Notebooks of $GITHUB_SHA"
          git push --force origin notebooks
