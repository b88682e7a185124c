"""The paragraphs that a site repeats in many different stories."""
