name: Speed
on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "0 2 * * *"
permissions:
  contents: read
  pull-requests: write
jobs:
  compare:
    if: github.event_name == 'pull_request'
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
      - name: Compare with the merge base
        env:
          TARGET: ${{ github.event.pull_request.base.sha }}
        run: backlash compare "$(git merge-base "$TARGET" HEAD)" HEAD --output speed.md
      - name: Post the report
        if: ${{ !cancelled() && hashFiles('speed.md') != '' }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          cat speed.md >>"$GITHUB_STEP_SUMMARY"
          gh pr comment "$NUMBER" --body-file speed.md || echo "This pull request cannot be commented on."
  history:
    if: github.event_name == 'push'
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Add this commit to a history that no checkout touches
        run: |
          history="$HOME/backlash-history/$GITHUB_REPOSITORY.db"
          backlash compare HEAD^ HEAD --record "$RUNNER_TEMP/speed.jsonl" --fail-on none
          backlash history add "$RUNNER_TEMP/speed.jsonl" --commit HEAD --db "$history"
          backlash history show --db "$history" --format markdown --output "$GITHUB_STEP_SUMMARY"
  nightly:
    if: github.event_name == 'schedule'
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Soak the day's commits against the last before them
        run: |
          yesterday=$(git rev-list -1 --first-parent --before=24.hours.ago HEAD)
          compare() { backlash compare "$yesterday" HEAD "$@" --format markdown --output "$GITHUB_STEP_SUMMARY"; }
          # A Google Benchmark program cannot be soaked, which gives status 2.
          compare --duration 10m || { [ $? = 2 ] && compare; }
