name: cpscan
description: Check a JVM classpath for what will crash, and for copies of a class that never load.
branding: { icon: layers, color: blue }

inputs:
  args:
    description: Inputs and options for cpscan, quoted as in a shell. By default it scans the project.
    default: ""
  working-directory:
    description: The folder to scan in.
    default: "."
  baseline:
    description: A baseline file, whose findings do not fail the step.
    default: ""
  base:
    description: A Git revision, whose findings do not fail the step. Empty for none.
    default: ${{ github.event.pull_request.base.sha }}
  upload-sarif:
    description: Whether to send the findings to code scanning, which needs `security-events` write permission.
    default: "true"
  category:
    description: Tells this upload from the others of the same commit.
    default: cpscan

outputs:
  sarif:
    description: The path of the SARIF file. Empty if there was no verdict.
    value: ${{ steps.scan.outputs.sarif }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    - id: locate
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: '"$PYTHON" "$GITHUB_ACTION_PATH/.github/action.py" locate'

    # Restored and saved in two steps, since actions/cache saves nothing after a scan that fails.
    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.locate.outputs.folder }}
        key: ${{ steps.locate.outputs.key }}

    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: '"$PYTHON" "$GITHUB_ACTION_PATH/.github/action.py" install'

    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.locate.outputs.folder }}
        key: ${{ steps.locate.outputs.key }}

    - id: scan
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_BASE: ${{ inputs.base }}
      run: '"$PYTHON" "$GITHUB_ACTION_PATH/.github/action.py" scan'

    - if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.scan.outputs.sarif != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.scan.outputs.sarif }}
        category: ${{ inputs.category }}
