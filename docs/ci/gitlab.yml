speed:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    - backlash compare "$CI_MERGE_REQUEST_DIFF_BASE_SHA" HEAD --record speed.jsonl --output speed.md
  after_script:
    - backlash report speed.jsonl --output speed.xml --fail-on none || true
    - >
      curl --fail --header "PRIVATE-TOKEN: $BACKLASH_GITLAB_TOKEN" --data-urlencode body@speed.md
      "$CI_API_V4_URL/projects/$CI_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"
  artifacts:
    when: always
    paths: [speed.jsonl]
    reports:
      junit: speed.xml

speed-history:
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $CI_PIPELINE_SOURCE == "push"
  variables:
    GIT_DEPTH: "0"
  # One job at a time, or the later one's cache would replace the other's.
  resource_group: speed-history
  # Restored after the checkout has been cleaned, and saved even if a regression fails the job.
  cache:
    key: speed-history
    paths: [speed-history.db]
    when: always
  script:
    - backlash compare HEAD^ HEAD --record speed.jsonl --fail-on none
    - backlash history add speed.jsonl --commit HEAD --db speed-history.db
    - backlash history show --db speed-history.db --output history.html
  artifacts:
    when: always
    paths: [speed-history.db, history.html]

speed-nightly:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  variables:
    GIT_DEPTH: "0"
  script:
    - yesterday=$(git rev-list -1 --first-parent --before=24.hours.ago HEAD)
    - compare() { backlash compare "$yesterday" HEAD "$@" --output nightly.html; }
    # A Google Benchmark program cannot be soaked, which gives status 2.
    - compare --duration 10m || { [ $? = 2 ] && compare; }
  artifacts:
    when: always
    paths: [nightly.html]
