# Where the control API departs from Agent-Diff's recorded replies: the example's route and case, our status, and why.
# `differs` lists the places at which the shapes differ, and `values` our outcome where it is another.
# docs/from-agent-diff.md says the same to users.
- route: GET /testSuites/{suite_id}
  case: bad id
  status: 400
  reason: A caller's mistake is no server error.
- route: POST /initEnv
  case: no user
  status: 201
  reason: Each template has a default user.
- route: GET /initEnv
  case: wrong method
  status: 405
  differs: [""]
  reason: Every error is JSON with a detail.
- route: GET /nope
  case: unknown route
  status: 404
  differs: [""]
  reason: Every error is JSON with a detail.
- route: POST /diffRun
  case: unknown suffix
  status: 404
  reason: A caller's mistake is no server error.
- route: POST /evaluateRun
  case: invalid DSL
  status: 200
  values: {status: failed}
  reason: The spec uses `unchanged`, which Agent-Diff documents and then rejects. We grade it.
- route: GET /results/{run_id}
  case: invalid DSL
  status: 200
  values: {status: failed}
  reason: It shows that verdict.
- route: GET /results/{run_id}
  case: no spec
  status: 200
  values: {status: failed}
  reason: A refused evaluation leaves the last verdict standing.
- route: POST /evaluateRun
  case: after env deleted
  status: 200
  values: {status: passed, passed: true}
  reason: The journal outlives its environment, so the run is graded on what it did.
- route: POST /evaluateRun
  case: no spec
  status: 400
  reason: A run that cannot be graded must not be counted as one that failed.
