name: Countersign
description: Check a pull request against its task, and fail unless it is verified.
branding:
  icon: check-square
  color: green

inputs:
  auditor:
    description: The auditor's model, such as openai/gpt-5.6. By default that of the base's countersign.toml.
    default: ""
  max-cost:
    description: The most that one check may spend, in US dollars.
    default: "5"
  flags:
    description: More flags of `countersign check`, quoted as in a shell. Never put a pull request's text here.
    default: ""

outputs:
  tag:
    description: verified or unverified.
    value: ${{ steps.check.outputs.tag || 'unverified' }}
  run:
    description: The run's id. This and the others are empty if nothing was checked.
    value: ${{ steps.check.outputs.run }}
  commit:
    description: The commit that was checked.
    value: ${{ steps.check.outputs.commit }}
  folder:
    description: Holds report.html, junit.xml and in-toto.json, and predicate.json and commit for signing.
    value: ${{ steps.check.outputs.folder }}

runs:
  using: composite
  steps:
    # Every dependency is pinned by its hash, and no cache is read or written.
    - name: Install Countersign
      shell: bash
      run: make --silent --directory "$GITHUB_ACTION_PATH" install

    - name: Check the pull request
      id: check
      shell: bash
      env:
        GITHUB_TOKEN: ${{ github.token }}
        INPUT_AUDITOR: ${{ inputs.auditor }}
        INPUT_MAX_COST: ${{ inputs.max-cost }}
        INPUT_FLAGS: ${{ inputs.flags }}
      run: exec "$GITHUB_ACTION_PATH/.venv/bin/python" -P -m countersign.orchestrator.action

    - name: Keep the report
      if: ${{ !cancelled() && steps.check.outputs.folder }}
      continue-on-error: true # A full artifact store is no reason to fail verified work.
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: countersign-${{ steps.check.outputs.run }}
        path: ${{ steps.check.outputs.folder }}
