name: Speed
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  compare:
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
