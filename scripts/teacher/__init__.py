"""The shipped model's teacher: English questions made by rule from a dependency parse, and model-written ones.

People's questions reword their sentence and lean on things outside it. The rules only rearrange one clause, so
they show the model which words make up a subject, which verb and preposition tie an answer to it, and what can be
left out. A rule gives no question wherever it is unsure.
"""
