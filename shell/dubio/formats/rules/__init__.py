"""The YAML rule language of docs/write/language.md: reading it, writing it, and editing it in place.

`reader.parse` reads a file in these stages, and collects every error on the way:

    nodes        YAML text to a tree of untyped text, with lines and columns; `yaml_errors` words its refusals
    python_data  the same tree from a dictionary
    includes     the same for each included file
    sets         named sets, and the placeholders that range over them
    prescan      what must be known first: the numbers' thresholds, and how far the placeholders ground
    variables    the `variables` section, with `ranges`, `distributions`, `tables`, `repairs` and `phrases`
    rules        the `rules` and `utilities` sections, with `overrides`
    cases        the `cases` and `lesson` sections

All of those read mappings through `fields`, and conditions through `conditions`, which parses with `syntax` and looks
names up in `symbols`. `writer` turns a rule base into plain data, and `emitter` that into text. `editing` changes a
file without rewriting it, through `yaml_editor`.

To add a key:

1. Give it a field in `dubio.model`.
2. List it in its table in `keys.py`. The reader then accepts it, and `dubio schema` describes it. If its value has a
   new shape, define that in `schema.py`.
3. Read it with `Fields.get`, where its neighbours are read: in `reader.py` for a key of the file itself, and else in
   the file of its section.
4. If its value is a condition, add it to `_CONDITION_KEYS` in `prescan.py`. In a variable, a key that names other
   variables also goes in `_REFERENCE_KEYS` in `variables.py`.
5. Write it in `writer.py`.
6. Describe it in docs/write/language.md, and use it in `EVERYTHING` in tests/formats/rules/samples.py, which the tests
   write and read back.
"""
