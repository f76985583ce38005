name: Book

on:
  push:
    branches-ignore: [notebooks]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - name: Allow the grading sandbox
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: python run.py test

  # Publishing does not wait for this job, which a new WebKit or a new release of any package can break.
  slow:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # tests/slow/released reads version 0.1.0 from the history
      - uses: actions/setup-python@v7
        with:
          python-version: |
            3.13
            3.12
            3.11
          cache: pip
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - name: Install WebKit, and allow the grading sandbox
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap webkit2gtk-driver xvfb xauth
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: python run.py test-slow

  windows:
    runs-on: windows-latest
    env:
      PYTHONUTF8: "0" # as on a student's computer
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: python -m pip install ".[plots]" nbclient ipykernel
      - run: lenetbook notebooks "my 노트북"
      - name: Run chapters, among them some whose letters Windows' own encoding lacks
        run: >-
          jupyter execute
          "my 노트북/02-forward.ipynb"
          "my 노트북/03-loss.ipynb"
          "my 노트북/05-training.ipynb"
          "my 노트북/09-c1.ipynb"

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
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - id: pages
        uses: actions/configure-pages@v6
      - name: Install Korean type for the PDF's glossary
        run: sudo apt-get update && sudo apt-get install --yes fonts-noto-cjk
      - run: python run.py pdf
        env:
          BOOK_REPOSITORY: ${{ github.repository }}
          BOOK_URL: ${{ steps.pages.outputs.base_url }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      - id: deploy
        uses: actions/deploy-pages@v5
      - name: Push the notebooks for Colab and Binder
        run: |
          branch="$RUNNER_TEMP/branch"
          git worktree add --orphan -b notebooks "$branch"
          cp -r _build/html/notebooks _build/html/assignments LICENSE "$branch"
          { # Binder's image, in which only the CPU build of PyTorch fits
            echo "--extra-index-url https://download.pytorch.org/whl/cpu"
            echo "$(grep '^torch==' requirements.txt)+cpu"
            cat _build/html/wheel/requirements.txt
          } > "$branch/requirements.txt"
          cd "$branch"
          echo "python-3.12" > runtime.txt
          git add --all
          git -c user.name="github-actions[bot]" -c user.email="github-actions[bot]@users.noreply.github.com" \
            commit --message "Notebooks of $GITHUB_SHA"
          git push --force origin notebooks
