title: Order matters in a cycle
lesson:
  story: >-
    Smoke suggests overheating and a short circuit equally, and each of those suggests the other. Here are two
    copies of these rules. Copy A lists overheating first, and copy B the short circuit. Nothing else differs.
  predict: There is smoke. What certainty factor does overheating get in copy A? And in copy B?
  moral: >-
    The combining function is not to blame: it gives the same result in any order. Backward chaining is. It must
    break the cycle somewhere, so the goal that is traced first gains from the other, and gives nothing back.
    Probability needs no such cut. It counts every chain of rules that starts at the smoke, and lets nothing
    support itself, so the order cannot matter. Switch the cycle off, and the copies agree.
  watch: [heat_a, heat_b]
  sweep: smoke-so-short
variables:
  smoke:   {ask: "Is there smoke?", prior: 0.001}
  heat_a:  {hypothesis: true, prior: 0, label: "A: overheating"}
  short_a: {hypothesis: true, prior: 0, label: "A: short circuit"}
  short_b: {hypothesis: true, prior: 0, label: "B: short circuit"}
  heat_b:  {hypothesis: true, prior: 0, label: "B: overheating"}
rules:
  - {id: smoke-so-heat, if: smoke, then: {heat_a: 0.6, heat_b: 0.6}}
  - {id: smoke-so-short, if: smoke, then: {short_a: 0.6, short_b: 0.6}}
  - {id: a-heats, if: short_a, then: heat_a, strength: 0.5}
  - {id: a-shorts, if: heat_a, then: short_a, strength: 0.5}
  - {id: b-heats, if: short_b, then: heat_b, strength: 0.5}
  - {id: b-shorts, if: heat_b, then: short_b, strength: 0.5}
cases:
  - name: the first to be traced wins
    answers: {smoke: yes}
    expect:
      cf: {heat_a: 0.72, short_a: 0.6, heat_b: 0.6, short_b: 0.72}   # 0.6 combined with 0.6 × 0.5
      bayes: {heat_a: 0.72, short_a: 0.72, heat_b: 0.72, short_b: 0.72}   # 0.6 + 0.4 × 0.6 × 0.5
      default: {heat_a: all, short_a: all, heat_b: all, short_b: all}
