# Add to .pre-commit-config.yaml. It checks the whole tree, since a header can change any kernel's verdict; kernels
# that did not change come from the cache. The bin/ of the unpacked archive has to be on PATH.
repos:
  - repo: local
    hooks:
      - id: cldrift
        name: cldrift
        language: system
        entry: cldrift check .
        files: '\.(cl|ocl|opencl|h)$|(^|/)cldrift[^/]*\.(toml|json)$'
        pass_filenames: false
