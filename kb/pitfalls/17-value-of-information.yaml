title: The value of information
reasoners: [bayes]
lesson:
  story: >-
    You may buy a used car, at a gain if it is sound and at a loss if it is a lemon. First you can pay for its
    service record, for a mechanic's inspection, or for a teardown that leaves no doubt. Each tells you something.
  predict: Which of the three are worth their price? What is the most that you should pay for the service record?
  moral: >-
    Information is worth what it adds to the expected utility of the decision, so it is worth nothing unless some
    answer would change your choice, however many bits it brings. Its value is never negative, is greatest where
    the choices are evenly balanced, and cannot exceed that of knowing the truth. Ask while value exceeds cost.
  watch: [lemon]
  compare: [record, inspection, teardown]
  sweep: lemon
variables:
  lemon:      {hypothesis: true, prior: 0.2, label: A lemon}
  buy:        {decision: true, label: Buy the car}
  record:     {ask: "Has the service record gaps?", cost: 10, table: [{when: lemon, p: 0.7}, {p: 0.35}]}
  inspection: {ask: "Does it fail the inspection?", cost: 80, table: [{when: lemon, p: 0.9}, {p: 0.1}]}
  teardown:   {ask: "Does a teardown find faults?", cost: 250, table: [{when: lemon, p: 1}, {p: 0}]}
utilities:
  - {when: buy and not lemon, utility: 600}
  - {when: buy and lemon, utility: -1000}
cases:
  - name: only the inspection is worth its price
    expect:
      utilities: {buy: 280, not buy: 0}   # 600 × 0.8 - 1000 × 0.2
      # Buying only after a pass is worth 600 × 0.8 × 0.9 - 1000 × 0.2 × 0.1, and only a sound car 600 × 0.8.
      vpi: {record: 0, inspection: 132, teardown: 200}
      next: inspection
  - name: even gaps in the record leave the car worth buying
    answers: {record: yes}
    expect:
      bayes: {lemon: 0.3333}        # 0.2 × 0.7 / (0.2 × 0.7 + 0.8 × 0.35)
      utilities: {buy: 66.6667}     # 600 × 2/3 - 1000 × 1/3
