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
