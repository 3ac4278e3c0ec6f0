# Add to .gitlab-ci.yml in a driver's repository. It expects the package in ci/, your cases in
# ci/corpus/ and your known bugs in ci/known.txt.
clstress:
  image: debian:12
  parallel: 2
  script:
    - apt-get update && apt-get install -y ./ci/clstress_*.deb
    - apt-get install -y pocl-opencl-icd # replace with your own build, and set OCL_ICD_VENDORS
    - >
      clstress replay "$(clstress corpus path)" ci/corpus --known ci/known.txt
      --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --out results
  artifacts:
    when: always
    paths: [results]
    reports:
      junit: results/junit.xml
