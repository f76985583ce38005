format: jb-book
root: chapters/index
chapters:
  - file: chapters/part1/02-forward
