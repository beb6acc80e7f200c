# Add to .pre-commit-config.yaml. It checks the whole tree at each commit, since a header or a host's string can change
# any kernel's verdict; kernels that did not change come from the cache. The bin/ of the unpacked archive has to be on PATH.
repos:
  - repo: local
    hooks:
      - id: cldrift
        name: cldrift
        language: system
        entry: cldrift check .
        always_run: true
        pass_filenames: false
