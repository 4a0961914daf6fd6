# Fails when a claim does not get the verdict expected of it, and keeps the report either way.
# Set the repository variable REGRETLAB to where regretlab comes from: git+URL, or a wheel's path.
name: regretlab
on: [push, pull_request]
jobs:
  claims:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "${REGRETLAB:?set the repository variable REGRETLAB}"
        env:
          REGRETLAB: ${{ vars.REGRETLAB }}
      - run: regretlab run
      - if: always()
        run: cat results/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: |
            results/report.html
            results/junit.xml
            figures/
