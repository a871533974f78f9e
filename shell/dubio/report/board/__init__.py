"""Arithmetic as it is worked on the board, in lines that a reader can redo with a calculator."""
