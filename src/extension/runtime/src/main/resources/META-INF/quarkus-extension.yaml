name: Curfew
description: Deadlines for every endpoint, so that no work outlives its caller
metadata:
  short-name: curfew
  keywords: [deadline, timeout, cancel, idempotency, retry, load-shedding]
  categories: [web, cloud]
  status: stable
  config: ["curfew."]
