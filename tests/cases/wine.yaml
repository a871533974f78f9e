title: A wine for the meal
description: An adviser in the classic style, in which one value of a variable suggests another. Numbers are illustrative.
variables:
  dish:    {values: [game, poultry, fish], ask: "What is the main dish?"}
  sauce:   {values: [peppery, creamy, plain], ask: "What is the sauce like?"}
  liking:  {values: [lighter, bolder, either], ask: "Do you like your wine lighter or bolder?"}
  lunch:   {ask: "Is it for lunch?", prior: 0.3}
  body:    {values: [thin, medium, heavy]}
  colour:  {values: [red, white]}
  wine:    {hypothesis: true, values: [syrah, pinot, chardonnay, muscadet]}
rules:
  - {id: game, if: dish is game, then: {colour is red: 0.9, body is heavy: 0.8}}
  - {id: poultry, if: dish is poultry, then: {colour is white: 0.6, body is medium: 0.6}}
  - {id: fish, if: dish is fish, then: {colour is white: 0.9, body is thin: 0.7}}
  - {id: pepper, if: sauce is peppery, then: body is heavy}
  - {id: cream, if: sauce is creamy, then: body is medium, strength: 0.4}
  - {id: lighter, if: liking is lighter and body is heavy, then: body is medium}
  - {id: bolder, if: liking is bolder and body is medium, then: body is heavy, strength: 0.5}
  - {id: midday, if: lunch and body is medium, then: body is thin, strength: 0.5}
  - {id: house-colour, unless: colour is red or colour is white, then: colour is white, strength: 0.3}
  - {if: colour is red and body is heavy, then: wine is syrah, strength: 0.9}
  - {if: colour is red and body is medium, then: wine is pinot, strength: 0.9}
  - {if: colour is white and body is medium, then: wine is chardonnay, strength: 0.9}
  - {if: colour is white and body is thin, then: wine is muscadet, strength: 0.9}
cases:
  - name: heavy suggests medium, and medium suggests thin
    answers: {dish: game, sauce: plain, liking: lighter, lunch: yes}
    expect:
      cf: {body is heavy: 0.8, body is medium: 0.8, body is thin: 0.4, colour is white: 0, wine is pinot: 0.72}
      # 0.8 is moved to medium, and half of that on to thin. The house colour gets 0.1 × 0.3.
      bayes: {body is heavy: 0, body is medium: 0.4, body is thin: 0.4, colour is white: 0.03, wine is pinot: 0.324}
      default: {body is heavy: none, body is medium: some, body is thin: some, colour is red: all}
      fuzzy: {body is heavy: 0.8, body is medium: 0.8, body is thin: 0.5}
  - name: a later certainty replaces an earlier one
    answers: {dish: game, sauce: peppery, liking: lighter, lunch: no}
    expect:
      cf: {body is heavy: -1, body is medium: 1, wine is pinot: 0.81}
      bayes: {body is medium: 1, wine is pinot: 0.81}
      default: {body is heavy: none, body is medium: all, wine is pinot: all}
      dempster: {body is medium: [1, 1]}
  - name: the opposite rule
    answers: {dish: poultry, sauce: plain, liking: bolder, lunch: no}
    expect:
      cf: {body is medium: 0.6, body is heavy: 0.3}
      bayes: {body is medium: 0.3, body is heavy: 0.3}
      default: {body is medium: some, body is heavy: some}
      # Masses of 0.6 and 0.3 have a conflict of 0.18: 0.42 / 0.82 and 0.12 / 0.82, with 0.28 / 0.82 left open.
      dempster: {body is medium: [0.5122, 0.8537], body is heavy: [0.1463, 0.4878]}
  - name: an answer is the last word
    answers: {dish: game, body: heavy, lunch: no}
    expect:
      cf: {body is heavy: 1, body is medium: -1, wine is syrah: 0.81}
      bayes: {wine is syrah: 0.81, liking is lighter: 0}
      default: {body is heavy: all, wine is syrah: all}
