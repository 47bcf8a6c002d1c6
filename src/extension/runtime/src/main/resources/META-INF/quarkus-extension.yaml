name: Curfew
description: Deadlines for every endpoint, so that no work outlives its caller
metadata:
  keywords: [deadline, timeout, cancel, idempotency, retry]
  categories: [web]
  config: ["curfew."]
