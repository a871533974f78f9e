title: A loop through a negation, which has no probabilities
variables:
  a: {ask: "A?", prior: 0.5}
  p: {hypothesis: true, prior: 0}
  q: {hypothesis: true, prior: 0}
rules:
  - {if: a, unless: q, then: p, strength: 0.6}
  - {if: a, unless: p, then: q, strength: 0.6}
cases:
  - answers: {a: yes}
    expect: {cf: {p: 0, q: 0.6}, bayes: problem, default: {p: some, q: some}}
