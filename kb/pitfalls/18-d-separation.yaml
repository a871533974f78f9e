title: "D-separation: what bears on what"
reasoners: [bayes]
lesson:
  story: >-
    In summer the sprinkler often runs, and it seldom rains. Either wets the path, and a wet path is slippery.
    The sprinkler does not make it rain, nor does the rain start the sprinkler.
  predict: >-
    Does knowing whether the sprinkler ran tell you anything about rain? Does it once you know that it is summer?
    And once you have also slipped on the path?
  moral: >-
    Evidence travels along paths, with the arrows or against them. Knowing a common cause, or a link in a chain,
    blocks a path. A common effect works the other way: it blocks the path until something is known of it or of its
    own effects. Where every path is blocked, two variables are independent whatever the numbers are. So an answer
    can make a question pointless, and a later answer can make it matter again.
  watch: [rain]
  paths: [sprinkler, rain]
  sweep: slippery
variables:
  summer:    {ask: "Is it summer?", prior: 0.5}
  sprinkler: {ask: "Did the sprinkler run?", table: [{when: summer, p: 0.6}, {p: 0.1}]}
  rain:      {hypothesis: true, label: Rain, table: [{when: summer, p: 0.2}, {p: 0.7}]}
  wet:       {prior: 0}
  slippery:  {ask: "Is the path slippery?", prior: 0.05}
rules:
  - {id: watering, if: sprinkler, causes: wet, strength: 0.9}
  - {id: rainfall, if: rain, causes: wet, strength: 0.9}
  - {id: slipping, if: wet, causes: slippery, strength: 0.8}
cases:
  # The path is slippery with 0.8024 after both causes, 0.734 after one, and 0.05 after neither.
  - name: an effect of the common effect opens a path
    answers: {summer: yes, slippery: yes}
    expect: {bayes: {rain: 0.2962}}   # 0.2 × 0.775 / (0.2 × 0.775 + 0.8 × 0.4604)
  - name: so that the sprinkler explains the rain away
    answers: {summer: yes, slippery: yes, sprinkler: yes}
    expect: {bayes: {rain: 0.2146}}   # 0.2 × 0.8024 / (0.2 × 0.8024 + 0.8 × 0.734)
  - name: the common cause links them
    answers: {sprinkler: yes}
    expect: {bayes: {rain: 0.2714}}   # (0.3 × 0.2 + 0.05 × 0.7) / 0.35
  - name: until it is known
    answers: {summer: yes}
    expect: {bayes: {rain: 0.2}, bits: {sprinkler: 0}}
