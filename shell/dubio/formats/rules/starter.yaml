# A troubleshooting guide to start from. It needs no numbers: replace everything with your own.
#
#   dubio FILE              consult it, and see each save at once
#   dubio FILE --from LOG   let a log answer the questions that have `match` phrases
#   dubio check FILE        find slips
#   dubio test FILE         run the cases at the end
#
# The words for how often, from most to least: always, almost always, usually, often, half the time,
# sometimes, occasionally (uncommon), rarely (rare), very rarely (very rare), almost never, never.
title: Why won't it print?

# The complaint, which every consultation starts with, and what to do if no fault below explains it.
broken: not prints
given: {prints: no}
otherwise: Call the help desk, and tell them what was ruled out.

variables:
  # A hypothesis is a fault. Its prior is how often it holds on any day, before anyone complains.
  paper_jam:
    hypothesis: true
    label: Paper jam
    prior: rare
    advice: |
      1. Switch the printer off, and let it cool.
      2. Open each door, and pull the paper out slowly.
      3. Look for torn scraps before you close it.
  off_network:
    hypothesis: true
    label: Printer is off the network
    prior: rare
    advice: |
      1. Push the network cable in at both ends.
      2. Restart the printer, and wait for its address to show.
  stuck_queue:
    hypothesis: true
    label: Stuck print queue
    prior: very rare
    advice: |
      1. Cancel the waiting jobs on this computer.
      2. Resume the queue, and print again.
      https://openprinting.github.io/cups/doc/admin.html

  # `ask` makes a question. Its prior is how often it holds when none of the faults does.
  prints: {ask: "Does it print?", prior: always}
  others_print:
    ask: "Can other computers print to it?"
    help: Ask someone nearby to print one page.
    prior: almost always
  # `match` lists what a log would say, in any letter case. In a phrase, {} stands for any number.
  replies:
    ask: "Does the printer reply to a ping?"
    help: |
      1. Read the printer's address from its panel.
      2. In a terminal, run `ping ADDRESS`.
    prior: almost always
    match: {yes: "{} bytes from", no: [host unreachable, request timed out, 100% packet loss]}
  # A variable is yes/no unless it has `values`, or a `range` such as [0, 250].
  panel:
    ask: "What does the printer's panel show?"
    values: {ready: Ready, jam: A paper warning}
    prior: {jam: almost never}
    match: {jam: [paper jam, media-jam]}

rules:
  # `causes` says what a fault brings about, and how often. An `if` may use and, or, not and brackets.
  - if: paper_jam
    causes: {not prints: always, not others_print: always, panel is jam: almost always}
  - if: off_network
    causes: {not prints: always, not others_print: almost always, not replies: almost always}
  - if: stuck_queue
    causes: {not prints: always}

# To weigh asking against trying, give questions a `cost` in minutes, and faults a repair, such as
#   repair: {action: Clear the paper path, cost: 10}

cases:
  # A pair says between which bounds a belief must lie.
  - name: only this computer cannot print
    answers: {others_print: yes}
    expect: {bayes: {stuck_queue: [likely, certain]}}
  - name: the panel warns of a jam
    answers: {others_print: no, panel: jam}
    expect: {bayes: {paper_jam: [likely, certain]}}
  - name: nothing reaches the printer
    answers: {others_print: no, replies: no, panel: ready}
    expect: {bayes: {off_network: [likely, certain]}}
