# Add to .gitlab-ci.yml, and set the CI/CD variable CLDRIFT_ARCHIVE to the URL of your cldrift archive.
cldrift:
  image: buildpack-deps:bookworm-curl # or any other with curl, tar and glibc 2.28 or later
  variables:
    CLDRIFT_CACHE_DIR: .cldrift-cache
  cache:
    key: cldrift
    paths: [.cldrift-cache]
    when: always
  before_script:
    # Outside the checkout, or its examples would be audited too.
    - tools="$CI_PROJECT_DIR.tmp/cldrift"
    - mkdir -p "$tools"
    - curl -fsSL -o "$tools.tar.gz" "${CLDRIFT_ARCHIVE:?set it to the URL of the archive}"
    - tar -xzf "$tools.tar.gz" -C "$tools" --strip-components 1
    - export PATH="$tools/bin:$PATH"
  script:
    - cldrift check . --format gitlab -o gl-code-quality-report.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
