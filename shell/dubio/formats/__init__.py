"""Files, to and from the model. `loading.load` opens a rule base of any format.

rules/       the YAML rule language
networks/    other tools' Bayesian networks: BIF, XMLBIF, Hugin NET and GeNIe XDSL
sheets/      CSV and xlsx
logs/        logs, whose lines answer questions
convert/     from any of those to a rule file or a network
files        bounded reading and all-or-nothing writing
folders      the rule bases under a folder
revisions    a rule base as git holds it
"""
