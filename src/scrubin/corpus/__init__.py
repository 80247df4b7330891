"""Labelled and narrated cases: their files, and what training and scoring take from them."""
