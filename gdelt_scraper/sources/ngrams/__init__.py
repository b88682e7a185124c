"""GDELT's Web NGrams 3.0: every word of each article with its context, from which a text can be rebuilt."""
