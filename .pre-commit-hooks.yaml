- id: interface-snapshot
  name: interface-snapshot
  description: Stop a commit that breaks a command line which works on the base branch or in the last release.
  language: python
  # pre-commit puts the hook's own environment first on PATH. Take it off again, so that `environment = "current"`
  # and `command` find the developer's Python, which has the project's dependencies.
  entry: >-
    python -I -c "import os;
    os.environ['PATH'] = os.environ['PATH'].partition(os.pathsep)[2];
    os.environ.pop('VIRTUAL_ENV', None);
    from interface_snapshot.cli.main import run; run()"
    check --working-tree
  pass_filenames: false
  always_run: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
