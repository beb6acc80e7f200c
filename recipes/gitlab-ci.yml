# Add to .gitlab-ci.yml, and set the CI/CD variable CLDRIFT_DEB to the URL of your cldrift package.
cldrift:
  image: debian:12
  variables:
    CLDRIFT_CACHE_DIR: .cldrift-cache
  cache:
    key: cldrift
    paths: [.cldrift-cache]
    when: always
  before_script:
    - apt-get update -qq
    - apt-get install -y -qq --no-install-recommends ca-certificates curl
    - curl -fsSL -o /tmp/cldrift.deb "$CLDRIFT_DEB"
    - apt-get install -y -qq --no-install-recommends /tmp/cldrift.deb
  script:
    - cldrift check . --format sarif -o cldrift.sarif
  artifacts:
    when: always
    paths: [cldrift.sarif]
