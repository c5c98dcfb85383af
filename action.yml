name: benchledger
description: Gate a change on its benchmarks, comment on its pull request, and keep the history on a branch.
branding: {icon: activity, color: blue}

inputs:
  command:
    description: The shell that runs the benchmarks; a line that fails ends it. By default it is the one under [measure] in benchledger.toml.
  files:
    description: Harness output to judge in place of a command, as names or globs with spaces between.
  flags:
    description: More flags for "benchledger ci", with spaces or line breaks between, such as --budget 5m.
  working-directory:
    description: The folder in which to measure.
    default: .
  shard:
    description: I/N, if this job measures one part of the suite. A later job with "gather" then decides.
  gather:
    description: Whether to decide on the shards of earlier jobs, and measure nothing.
    default: "false"
  name:
    description: Tells this use's shards and cache from those of another in the same workflow.
    default: benchmarks
  pages:
    description: Whether to upload the dashboard on the default branch, for actions/deploy-pages.
    default: "false"
  token:
    description: Needs pull-requests write for the comment, and contents write on the default branch. No command inherits it.
    default: ${{ github.token }}
  server:
    description: The URL of a benchledger server, which then keeps the history.
  server-token:
    description: A token for that server. A fork's job has none, and goes without the history.

runs:
  using: composite
  steps:
    - id: find
      shell: bash
      run: |
        # A cache must not be unpacked over the store that an earlier use in this job left.
        rm -rf "$RUNNER_TEMP"/benchledger/{store,shards,site}
        cd "$GITHUB_ACTION_PATH"
        source=$(find go.mod go.sum cmd events ledger projections runners schemas -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        {
          echo "source=$source"
          echo "go=$(command -v go || true)"
          echo "lands=$LANDS"
        } >>"$GITHUB_OUTPUT"
      env:
        LANDS: ${{ github.ref == format('refs/heads/{0}', github.event.repository.default_branch) && !github.event.pull_request && !inputs.shard }}

    - id: binary
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/benchledger/bin
        key: benchledger-bin-${{ runner.os }}-${{ runner.arch }}-${{ steps.find.outputs.source }}

    # A Go that is there stays, since the benchmarks may need just that one. It fetches the toolchain for this build itself.
    - if: steps.binary.outputs.cache-hit != 'true' && steps.find.outputs.go == ''
      uses: actions/setup-go@v5
      with: {go-version: stable, cache: false}

    - if: steps.binary.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        CGO_ENABLED=0 GOTOOLCHAIN=auto GOWORK=off GOFLAGS='' GOOS='' GOARCH='' go build -buildvcs=false -o "$RUNNER_TEMP/benchledger/bin/" ./cmd/benchledger

    # It is saved before any code under test has run.
    - if: steps.binary.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/benchledger/bin
        key: ${{ steps.binary.outputs.cache-primary-key }}

    - id: store
      if: ${{ !inputs.server && !env.BENCHLEDGER_SERVER }}
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/benchledger/store
        key: benchledger-store-${{ inputs.name }}-${{ runner.os }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: benchledger-store-${{ inputs.name }}-${{ runner.os }}-

    - if: inputs.gather == 'true'
      uses: actions/download-artifact@v4
      with:
        pattern: benchledger-shard-*-of-${{ inputs.name }}
        path: ${{ runner.temp }}/benchledger/shards
        merge-multiple: true

    # exec leaves no shell behind whose environment has the tokens.
    - id: ci
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: |
        home=$RUNNER_TEMP/benchledger
        read -r -a arguments <<<"${BENCH_FLAGS//$'\n'/ }"
        if [ -n "$BENCH_COMMAND" ]; then arguments+=(--command "$BENCH_COMMAND"); fi
        if [ -n "$BENCH_SHARD" ]; then
          echo "shard=${BENCH_SHARD%/*}" >>"$GITHUB_OUTPUT"
          arguments+=(--shard "$BENCH_SHARD" --hand-over "$home/shard-${BENCH_SHARD%/*}.bl")
        fi
        if [ "$BENCH_GATHER" = true ]; then arguments+=("$home"/shards/*.bl); fi
        # shellcheck disable=SC2086
        exec "$home/bin/benchledger" ci ${arguments[@]+"${arguments[@]}"} $BENCH_FILES
      env:
        BENCH_COMMAND: ${{ inputs.command }}
        BENCH_FILES: ${{ inputs.files }}
        BENCH_FLAGS: ${{ inputs.flags }}
        BENCH_SHARD: ${{ inputs.shard }}
        BENCH_GATHER: ${{ inputs.gather }}
        GITHUB_TOKEN: ${{ inputs.token }}
        BENCHLEDGER_STORE: ${{ runner.temp }}/benchledger/store
        BENCHLEDGER_SERVER: ${{ inputs.server || env.BENCHLEDGER_SERVER }}
        BENCHLEDGER_TOKEN: ${{ inputs.server-token || env.BENCHLEDGER_TOKEN }}

    - if: inputs.shard
      uses: actions/upload-artifact@v4
      with:
        name: benchledger-shard-${{ steps.ci.outputs.shard }}-of-${{ inputs.name }}
        path: ${{ runner.temp }}/benchledger/shard-${{ steps.ci.outputs.shard }}.bl
        if-no-files-found: error
        overwrite: true

    - if: ${{ !cancelled() && steps.find.outputs.lands == 'true' && !inputs.server && !env.BENCHLEDGER_SERVER }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/benchledger/store
        key: ${{ steps.store.outputs.cache-primary-key }}

    - id: site
      if: ${{ !cancelled() && steps.find.outputs.lands == 'true' && inputs.pages == 'true' }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: |
        "$RUNNER_TEMP/benchledger/bin/benchledger" site "$RUNNER_TEMP/benchledger/site"
      env:
        BENCHLEDGER_STORE: ${{ runner.temp }}/benchledger/store
        BENCHLEDGER_SERVER: ${{ inputs.server || env.BENCHLEDGER_SERVER }}
        BENCHLEDGER_TOKEN: ${{ inputs.server-token || env.BENCHLEDGER_TOKEN }}

    - if: ${{ !cancelled() && steps.site.outcome == 'success' }}
      uses: actions/upload-pages-artifact@v3
      with:
        path: ${{ runner.temp }}/benchledger/site
