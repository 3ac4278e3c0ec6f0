# Copy to .github/workflows/clstress.yml in a driver's repository. It expects the package in ci/,
# your cases in ci/corpus/ and your known bugs in ci/known.txt.
name: clstress
on: [push, pull_request]
jobs:
  replay:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v7
      - name: Install clstress
        run: apt-get update && apt-get install -y ./ci/clstress_*.deb
      - name: Install the driver # replace with your own build, and set OCL_ICD_VENDORS
        run: apt-get install -y pocl-opencl-icd
      - name: Replay
        run: clstress replay "$(clstress corpus path)" ci/corpus --known ci/known.txt --out results
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: clstress
          path: results
