title: "The next test: entropy and cost"
reasoners: [bayes]
lesson:
  story: >-
    A car may have a blown head gasket. A look under the oil cap is quick, but misses most cases. A chemical test of
    the coolant is better, and takes longer. Stripping the engine all but settles it, and takes hours.
  predict: The engine overheats. Which test would you do first? Would you have chosen the same before you knew that?
  moral: >-
    Entropy measures doubt, and a test is worth the entropy that it is expected to remove. The test that removes most
    is seldom the best buy, and the cheapest need not be: divide the bits by the cost. A test has no fixed worth,
    since its bits depend on what is believed already, so the ranking is redone after every answer. It looks only
    one test ahead, and takes all doubt to matter alike.
  watch: [gasket]
  compare: [oil_cap, coolant, strip_down]
  sweep: gasket
variables:
  gasket:     {hypothesis: true, prior: 0.05, label: Blown gasket}
  overheats:  {ask: "Does the engine overheat?", table: [{when: gasket, p: 0.8}, {p: 0.1}]}
  oil_cap:    {ask: "Is there sludge under the oil cap?", cost: 1, table: [{when: gasket, p: 0.4}, {p: 0.01}]}
  coolant:    {ask: "Is there exhaust gas in the coolant?", cost: 2, table: [{when: gasket, p: 0.9}, {p: 0.1}]}
  strip_down: {ask: "Does the gasket look torn?", cost: 20, table: [{when: gasket, p: 0.99}, {p: 0.01}]}
cases:
  # With h for binary entropy, bits = h(P(test)) - P(gasket) × h(its first chance) - P(not gasket) × h(its second).
  - name: neither the cheapest nor the surest
    answers: {overheats: yes}
    expect:
      bayes: {gasket: 0.2963}   # 0.05 × 0.8 / (0.05 × 0.8 + 0.95 × 0.1)
      bits: {oil_cap: 0.2006, coolant: 0.4530, strip_down: 0.8010}
      next: coolant
  - name: while the fault is unlikely, the quick look is the better buy
    answers: {overheats: unknown}
    expect:
      bits: {oil_cap: 0.0666, coolant: 0.1152, strip_down: 0.2427}
      next: oil_cap
