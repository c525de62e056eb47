name: interface-snapshot
description: Fail when a change breaks a command line that works on the base branch or in the last release.

branding:
  icon: terminal
  color: gray-dark

inputs:
  base-branch:
    description: The branch to compare with. By default, the target of the pull request or queue, or else the default branch.
    default: ""
  only:
    description: Judge only `interface` or only `schema`.
    default: ""
  tests:
    description: With `true`, also replay the command lines of the references' own tests.
    default: "false"
  python-version:
    description: The Python that runs the gate, 3.11 or later.
    default: "3.12"
  working-directory:
    description: Where the repository is checked out.
    default: .
  token:
    description: Reads the history. Only the fetch sees it.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Fetch the history, the base branch and the tags
      id: fetch
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GIVEN_BRANCH: ${{ inputs.base-branch }}
        QUEUE_BRANCH: ${{ github.event.merge_group.base_ref }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        BEFORE_PUSH: ${{ github.event.before }}
        TOKEN: ${{ inputs.token }}
      run: |
        fail() { echo "::error title=interface-snapshot::$1"; exit 2; }

        # These events check out the base, which would be compared with itself and pass.
        case $GITHUB_EVENT_NAME in pull_request_target | workflow_run | issue_comment)
          fail "A $GITHUB_EVENT_NAME run does not hold the change. Run this on pull_request instead."
        esac
        shallow=$(git rev-parse --is-shallow-repository) ||
          fail "There is no git repository here. Run actions/checkout first, or set working-directory."
        branch=${GIVEN_BRANCH:-${GITHUB_BASE_REF:-${QUEUE_BRANCH:-$DEFAULT_BRANCH}}}
        branch=${branch#refs/heads/}
        git check-ref-format "refs/heads/$branch" || fail "The base branch is unknown. Set base-branch to its name."

        if [[ $TOKEN ]]; then
          # The empty value drops a header that the checkout kept; the server refuses two.
          header=http.$GITHUB_SERVER_URL/.extraheader
          secret=$(printf 'x-access-token:%s' "$TOKEN" | base64 | tr -d '\n')
          export GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=$header GIT_CONFIG_VALUE_0=
          export GIT_CONFIG_KEY_1=$header GIT_CONFIG_VALUE_1="Authorization: Basic $secret"
        fi
        export GIT_TERMINAL_PROMPT=0
        base=refs/remotes/origin/$branch
        fetch=(git fetch --quiet --force --no-recurse-submodules)
        options=(--tags)
        if [[ $shallow == true ]]; then options+=(--unshallow); fi
        "${fetch[@]}" "${options[@]}" origin "refs/heads/$branch:$base" ||
          fail "Cannot fetch the branch $branch. Check base-branch, and that the job has 'contents: read'."

        # After a push to the base branch itself, the base is where the branch stood before.
        if [[ $GITHUB_EVENT_NAME == push && $GITHUB_REF == "refs/heads/$branch" && $BEFORE_PUSH == *[!0]* ]]; then
          base=$BEFORE_PUSH
          git cat-file -e "$base" || "${fetch[@]}" origin "$base" ||
            fail "Cannot fetch $base, which this push replaced. Start the workflow by hand to compare with the last release."
        fi
        echo "base=$base" >> "$GITHUB_OUTPUT"
        echo "branch=refs/heads/$branch" >> "$GITHUB_OUTPUT"
        echo "path=$PATH" >> "$GITHUB_OUTPUT"

    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}

    - name: Install the gate
      id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        SOURCE: ${{ github.action_path }}
      run: |
        fail() { echo "::error title=interface-snapshot::$1"; exit 2; }

        # -I keeps the change's own files from standing in for venv or pip.
        home=$(mktemp -d "$RUNNER_TEMP/interface-snapshot.XXXXXX")
        "$PYTHON" -I -m venv --without-pip "$home" || fail "Cannot create a virtual environment. Check python-version."
        "$PYTHON" -I -m pip --python "$home" install --quiet --no-compile --disable-pip-version-check "$SOURCE" ||
          fail "Cannot install the gate. Check that python-version is 3.11 or later, and that pip reaches its index."
        if [[ -d $home/Scripts ]]; then bin=$home/Scripts; else bin=$home/bin; fi
        echo "gate=$bin/interface-snapshot" >> "$GITHUB_OUTPUT"

    - name: Restore the captures and recordings of earlier runs
      id: restore
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/interface-snapshot/captures
        key: interface-snapshot-${{ runner.os }}-${{ github.job }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: interface-snapshot-${{ runner.os }}-${{ github.job }}-

    - name: Check the interface
      id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GATE: ${{ steps.install.outputs.gate }}
        BASE: ${{ steps.fetch.outputs.base }}
        ONLY: ${{ inputs.only }}
        TESTS: ${{ inputs.tests }}
        JOB_PATH: ${{ steps.fetch.outputs.path }}
      run: |
        options=(--base-ref "$BASE" ${ONLY:+--only "$ONLY"})
        case $TESTS in
          true) options+=(--tests) ;;
          false | "") ;;
          *) echo "::error title=interface-snapshot::Set tests to true or false."; exit 2 ;;
        esac
        # The project runs on the job's own Python, not on the one that was set up for the gate.
        export PATH=$JOB_PATH INTERFACE_SNAPSHOT_CACHE=$RUNNER_TEMP/interface-snapshot
        summary=$(mktemp "$RUNNER_TEMP/interface-summary.XXXXXX")
        status=0
        "$GATE" check --format github --summary "$summary" "${options[@]}" || status=$?
        cat "$summary" >> "$GITHUB_STEP_SUMMARY" || true
        exit "$status"

    # Only merged code writes what other runs read.
    - name: Keep the captures and recordings
      id: save
      if: ${{ !cancelled() && github.event_name == 'push' && github.ref == steps.fetch.outputs.branch }}
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/interface-snapshot/captures
        key: ${{ steps.restore.outputs.cache-primary-key }}
